"""Where a command's tests run: on a board, or by the same firmware on this computer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from indep16.api.local import local_screen
from indep16.api.running import Choice, MakeScreen
from indep16.api.screening import ScreenResult
from indep16.auditing.audit import Audited
from indep16.boards.ports import VIRTUAL, VIRTUAL_LABEL
from indep16.model import batch
from indep16.model.batch import Answers
from indep16.model.convert import Samples
from indep16.model.settings import Settings


@dataclass(frozen=True)
class Workplace:
    label: str
    make_screen: MakeScreen
    check: Callable[[str, Samples, Samples, Settings], Answers]  # for up to 64 samples
    retrying: Callable[[Callable[[], Any]], Any]

    def screen(self, audited: Audited, settings: Settings, choice: Choice) -> ScreenResult:
        def attempt() -> ScreenResult:
            result = ScreenResult(self.make_screen, audited, settings, choice)
            _ = result.entries  # fetched now, since a board holds one table at a time
            return result

        result: ScreenResult = self.retrying(attempt)
        return result


def on_board(board: Any) -> Workplace:
    from indep16.boards.remote_screen import RemoteScreen

    def check(network: str, x: Samples, y: Samples, settings: Settings) -> Any:
        if network == "paper":
            return board.check([network], x, y, settings)[network]
        return board.check_in_parts(x, y, settings)

    return Workplace(board.label, partial(RemoteScreen, board), check, board.retrying)


@contextmanager
def open_workplace(name: str) -> Iterator[Workplace]:
    if name == VIRTUAL:  # a link to this very computer would only cost time
        yield Workplace(VIRTUAL_LABEL, local_screen, batch.run, lambda job: job())
        return
    from indep16.boards.board import open_board

    with open_board(name) as board:
        yield on_board(board)
