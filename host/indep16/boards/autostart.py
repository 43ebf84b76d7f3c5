"""The few lines that make a board watch two ADC pins from power-up."""

from dataclasses import dataclass

MARK = "# Written by indep16 --autostart, which may replace it. Delete this line to make it yours."


@dataclass(frozen=True)
class Autostart:
    pins: tuple[int, int]
    rate: int
    led: str

    def program(self, filename: str) -> bytes:
        """As main.py it sleeps between samples. As boot.py it must return, so it uses a timer."""
        led = int(self.led) if self.led.isdecimal() else self.led
        lines = [
            MARK,
            "from machine import Pin",
            "from indep16_device import Monitor",
            f"monitor = Monitor(*{self.pins}, rate={self.rate}, pin=Pin({led!r}, Pin.OUT))",
            "while True:\n    monitor.run()" if filename == "main.py" else "monitor.start()",
        ]
        return "\n".join(lines).encode() + b"\n"
