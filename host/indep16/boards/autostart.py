"""The few lines that make a board watch its ADC pins from power-up."""

from dataclasses import dataclass

MARK = "# Written by indep16 --autostart, which may replace it. Delete this line to make it yours."
_IMPORTS = "from machine import Pin; from indep16_device import Monitor"


@dataclass(frozen=True)
class Autostart:
    pins: tuple[int | str, ...]
    rate: int
    led: str

    @property
    def _led(self) -> str:
        return f"Pin({int(self.led) if self.led.isdecimal() else self.led!r}, Pin.OUT)"

    @property
    def _monitor(self) -> str:
        return f"Monitor({list(self.pins)}, rate={self.rate}, pin={self._led})"

    @property
    def trial(self) -> str:
        """A program that fails on a board without these pins."""
        return f"from machine import ADC, Pin; {self._led}; [ADC(Pin(n)) for n in {self.pins}]"

    @property
    def background_line(self) -> str:
        return f"{_IMPORTS}; {self._monitor}.start()"

    def fits_a_pico(self) -> bool:
        return set(self.pins) <= {26, 27, 28, 29} and self.led in ("LED", *map(str, range(30)))

    def program(self, filename: str) -> bytes:
        """As main.py it sleeps between samples. As boot.py it must return, so it uses a timer."""
        loop = f"{_IMPORTS}\nmonitor = {self._monitor}\nwhile True:\n    monitor.run()"
        return f"{MARK}\n{loop if filename == 'main.py' else self.background_line}\n".encode()
