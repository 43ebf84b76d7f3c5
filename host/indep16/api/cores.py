"""Shares work among this computer's cores. Kernels let other threads run."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from threading import Thread

CORES = os.cpu_count() or 1


def share(workers: Sequence[Callable[[int], object]], starts: range) -> None:
    """Give each start to whichever worker is free. The first works in the caller's thread.

    A pool from `concurrent.futures` would refuse a caller that has outlived the main thread.
    """
    left, errors = iter(starts), list[BaseException]()

    def work(worker: Callable[[int], object]) -> None:
        try:
            for start in left:
                worker(start)
        except BaseException as error:
            errors.append(error)
            deque(left, 0)  # so that the others stop

    threads = [Thread(target=work, args=[worker]) for worker in workers[1:]]
    for thread in threads:
        thread.start()
    work(workers[0])
    for thread in threads:
        thread.join()
    if errors:
        raise errors[0]
