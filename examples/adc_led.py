"""Light the LED while the signals on GP26 and GP27 depend on each other."""

from machine import Pin

from indep16_device import Monitor

monitor = Monitor(26, 27, rate=100, pin=Pin("LED", Pin.OUT))
while True:
    verdict = monitor.run()
    print(verdict, "after", 16 * monitor.buffers, "samples", monitor.reason)
