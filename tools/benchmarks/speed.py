"""Times every feature through every interface, with a peer beside each in the same run."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest import mock

import dcor
import numpy as np
from scipy import stats

import indep16
from indep16.benchmark.measuring import measure
from indep16.boards import compiling, emulator, uf2
from indep16.boards.ports import PICO_SIM
from tools.benchmarks import signal_suite
from tools.benchmarks.signal_peers import phase_randomisation
from tools.markdown import table

Row = list[object]
_ONE_CORE = mock.patch("indep16.api.cores.CORES", 1)
_PEER_SCRIPT = """
import sys, numpy, scipy.stats
file = sys.argv[1]
table = numpy.load(file) if "npy" in file else numpy.loadtxt(file, delimiter=",", skiprows=1)
print(scipy.stats.spearmanr(table).pvalue)
"""


def _seconds(work: Callable[[], object]) -> float:
    """The best of three runs, after one to warm up."""
    calls, _ = timeit.Timer(work).autorange()
    return min(timeit.repeat(work, number=calls, repeat=3)) / calls


def _time(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def _api(rng: np.random.Generator) -> Iterator[Row]:
    def row(what: str, ours: float, peer: str, theirs: float) -> Row:
        return [
            what,
            _time(ours),
            peer,
            _time(theirs),
            f"{theirs / ours:,.{2 if theirs < 100 * ours else 0}f}",
        ]

    def check(x: object, y: object, network: str) -> float:
        return _seconds(lambda: indep16.check(np.asarray(x), np.asarray(y), network).dependent)

    peers = {"paper": stats.pearsonr, "wide": stats.chatterjeexi}
    for count in (1, 1000, 1_000_000):
        x, y = rng.normal(size=(2, count, 16)).squeeze()
        for network, peer in peers.items():
            peer = stats.pearsonr if count == 1 else peer
            theirs, ours = _seconds(partial(peer, x, y, axis=-1)), check(x, y, network)
            yield row(f"`check`, {network}, {count:,}", ours, peer.__name__, theirs)
            if count > 1000:
                with _ONE_CORE:
                    yield row("the same on one core", check(x, y, network), peer.__name__, theirs)
    for samples in (10, 16, 30):
        few, other = rng.normal(size=(2, 4000, samples))  # one chunk, so one core
        theirs = _seconds(partial(stats.chatterjeexi, few, other, axis=-1))
        yield row(
            f"`check`, 4,000 of {samples} samples",
            check(few, other, "wide"),
            "chatterjeexi",
            theirs,
        )
    for samples in (256, 10_000):
        one, other = signal_suite.RELATED["smooth"](rng, (1, samples))
        theirs = _seconds(partial(phase_randomisation, one, other, rng))
        yield row(
            f"`check`, signals of {samples:,}",
            check(one, other, "wide"),
            "phase randomisation",
            theirs,
        )
    test = partial(dcor.independence.distance_covariance_test, x[0], y[0], num_resamples=199)
    yield row("`check`, wide, each of a million", ours / count, "dcor's test", _seconds(test))

    def screen(values: object) -> float:
        return _seconds(lambda: indep16.screen(values).pvalues)

    for rows, features in ((16, 31), (30, 416), (16, 4000)):
        values = rng.normal(size=(rows, features))
        theirs = _seconds(partial(stats.spearmanr, values))
        yield row(f"`screen`, {rows} × {features:,}", screen(values), "spearmanr", theirs)
        if features > 100:
            with _ONE_CORE:
                yield row("the same on one core", screen(values), "spearmanr", theirs)


def _run(arguments: list[str], folder: Path, cache: Path) -> tuple[float, float]:
    """A command's seconds, and its peak memory in MB."""
    environment = os.environ | {
        "XDG_CACHE_HOME": str(cache),
        "INDEP16_UF2": str(emulator.base_image()),
    }
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    start = time.perf_counter()
    # A child inherits its parent's peak, so a small process stands between.
    probe = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-S", "-c", probe, sys.executable, *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start, int(done.stdout) / 1024


def _commands(rng: np.random.Generator, folder: Path) -> Iterator[Row]:
    np.save(folder / "huge.npy", rng.normal(size=(1_000_000, 10)))
    shapes = {"small": (16, 31), "wide": (16, 416), "long": (100_000, 2), "big": (400_000, 4)}
    for name, shape in shapes.items():
        header = ",".join(f"c{i}" for i in range(shape[1]))
        np.savetxt(
            folder / f"{name}.csv", rng.normal(size=shape), "%.6f", ",", header=header, comments=""
        )
    for number, line in enumerate(
        [
            "--help",
            "check small.csv --x c0 --y c1",
            "check long.csv --x c0 --y c1",
            "screen wide.csv",
            "screen big.csv",
            "screen huge.npy",
            "screen small.csv --report page.html",
            "monitor long.csv",
            "validate --buffers 100000",
            "image --output pico.uf2",
        ]
    ):
        run = partial(_run, ["-m", "indep16", *line.split()], folder, folder / f"cache{number}")
        (cold, _), (warm, memory) = run(), min(run(), run())
        file = next((word for word in line.split() if word.endswith((".csv", ".npy"))), None)
        peer = (
            min(_run(["-c", _PEER_SCRIPT, file], folder, folder) for _ in range(2))
            if file
            else None
        )
        yield [
            f"`{line}`",
            _time(cold),
            _time(warm),
            f"{memory:.0f} MB",
            _time(peer[0]) if peer else "",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    rng, show = np.random.default_rng(options.seed), partial(print, end="\n\n", flush=True)
    show(table(["Python API, buffers", "Time", "Peer", "Its time", "Speed-up"], _api(rng)))
    with tempfile.TemporaryDirectory() as folder:
        heads = ["Command", "Cold", "Warm", "Memory", "A SciPy script on the file"]
        show(table(heads, _commands(rng, Path(folder))))
    show(json.dumps(measure(PICO_SIM, options.seed), indent=2))
    show("With viper's own code, as an Xtensa has it:")
    image = uf2.combine(emulator.base_image().read_bytes(), compiling.build("armv6m", llvm=False))
    with emulator.running(image) as url:
        figures = measure(url, options.seed)
    show(json.dumps({name: own for name, own in figures.items() if "cycles" in name}, indent=2))


if __name__ == "__main__":
    main()
