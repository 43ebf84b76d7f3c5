"""The firmware's Screen on this computer, with its batches shared among the cores."""

from functools import partial

from indep16.api import cores
from indep16.model.settings import Settings
from indep16_device.screening import batch
from indep16_device.screening.pairs import Pairs
from indep16_device.screening.screen import Screen
from indep16_device.words import address_of

_PAIRS_A_STEP = 1 << 16
_SHARE = 512  # pairs that a thread takes at a time
_WORTH_A_THREAD = 2 * _SHARE


class _SharedPairs(Pairs):
    def test(self, count: int, only_strength: int) -> None:
        threads = min(cores.CORES, count // _WORTH_A_THREAD)
        if self.general or only_strength or threads < 2:
            return super().test(count, only_strength)

        def test(memory: object, start: int) -> None:
            end = min(count, start + _SHARE)
            batch.test(address_of(memory), self.size, self.job_address, start, end, 0)

        # The kernels write in their memory, so each thread has its own.
        memories = [self.memory, *(self.memory[:] for _ in range(threads - 1))]
        cores.share([partial(test, memory) for memory in memories], range(0, count, _SHARE))


class _LocalScreen(Screen):
    _pairs_type = _SharedPairs


def local_screen(features: int, rows: int, settings: Settings, limit: int | None) -> Screen:
    fields = settings.alpha_ppb, int(settings.seed), settings.ordered
    return _LocalScreen(features, 1, *fields, _PAIRS_A_STEP, rows, max_correlation=limit)
