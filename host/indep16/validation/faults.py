"""The file of buffers that a board answered wrongly, kept so that they can be sent again."""

import json
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from indep16.errors import InputError
from indep16.model.batch import ANSWERS
from indep16.model.settings import Settings

_FORMAT = 2  # format 1 is the same, with 16 samples in every fault
_LARGEST_BYTES = 10_000_000


@dataclass(frozen=True)
class Fault:
    network: str
    number: int
    x: list[int]  # signed
    y: list[int]  # unsigned

    def __post_init__(self) -> None:
        fits = all(-32768 <= v < 32768 for v in self.x) and all(0 <= v < 65536 for v in self.y)
        whole = all(isinstance(v, int) for v in (self.number, *self.x, *self.y))
        known = self.network in ANSWERS and whole and 0 <= self.number < 1 << 62
        if not (known and fits and len(self.x) == len(self.y) >= 5):
            raise ValueError("a fault must have a network, a number and paired samples of 16 bits")


def save(faults: list[Fault], settings: Settings) -> Path:
    """Write a new file in the current folder."""
    content = {"format": _FORMAT, "settings": asdict(settings), "faults": list(map(asdict, faults))}
    prefix = time.strftime("indep16-faults-%Y%m%d-")
    with tempfile.NamedTemporaryFile(
        "w", prefix=prefix, suffix=".json", dir=".", delete=False
    ) as file:
        json.dump(content, file)
    return Path(Path(file.name).name)


def load(path: Path) -> tuple[list[Fault], Settings]:
    try:
        with path.open("rb") as file:
            content = json.loads(file.read(_LARGEST_BYTES))
        if content["format"] > _FORMAT:
            raise InputError(f"{path} has format {content['format']}: upgrade indep16 to read it")
        first, *rest = (Fault(**fault) for fault in content["faults"])
        return [first, *rest], Settings(**content["settings"])
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is not a file of faults saved by `indep16 validate`") from error
