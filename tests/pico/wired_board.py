"""An emulated Pico with signals on its ADC: GP27 follows GP26, and GP28 is unrelated.

It runs in the emulator's process. Each reading of GP26, and each change of the LED, is logged to
the file that WIRED_LOG names, with the nanoseconds and the processor's cycles so far.
"""

import os
import random
from dataclasses import replace

from rp2040py.boards import BOARDS


class Wiring:
    def attach(self, mcu):
        rng, convert, levels = random.Random(1), mcu.adc.on_adc_read, mcu.adc.channel_values

        def log(event):
            with open(os.environ["WIRED_LOG"], "a") as file:  # noqa: PTH123
                print(event, int(mcu.clock.nanos), mcu.core.cycles, file=file)

        def read(channel):
            levels[channel] = round(rng.gauss(levels[0] if channel == 1 else 2048, 250))
            if channel == 0:
                log("adc")
            convert(channel)

        mcu.adc.on_adc_read = read
        mcu.gpio[25].add_listener(lambda state, _: log(f"led-{state.name.lower()}"))


BOARD = replace(BOARDS["pico"], extras=(*BOARDS["pico"].extras, Wiring))
