"""Watch two sensors from an asyncio task, beside the program's other work."""

import asyncio
import time

from indep16_device import KEEP_SAMPLING, Monitor

PERIOD_MS = 10


async def watch(monitor: Monitor) -> None:
    """`sample` takes one reading, and does that reading's share of the work."""
    due = time.ticks_ms()
    while monitor.sample() == KEEP_SAMPLING:
        due = time.ticks_add(due, PERIOD_MS)
        await asyncio.sleep_ms(time.ticks_diff(due, time.ticks_ms()))


async def main() -> None:
    monitor = Monitor(26, 27)
    watching = asyncio.create_task(watch(monitor))
    while not monitor.decisions:
        await asyncio.sleep_ms(100)  # your own work goes here
    await watching
    print(monitor.last_verdict, "after", monitor.last_samples, "samples:", monitor.kind)


asyncio.run(main())
