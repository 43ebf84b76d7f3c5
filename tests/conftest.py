import json
import zlib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from indep16.cli import main

SHARED = Path(__file__).parents[2] / "shared"
DATA = SHARED / "data"
FILES = Path(__file__).with_name("files")


@pytest.fixture
def rng(request):
    """Seeded by the test's name, so no test's data is training's or another test's."""
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("the public recordings are not in ../shared/data")
    return DATA


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run the command in a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        assert code == status, err or out
        return SimpleNamespace(out=out, err=err, json=lambda: json.loads(out))

    return run


@pytest.fixture
def table_file(tmp_path):
    def write(values, names=None):
        path = tmp_path / "table.csv"
        header = ",".join(names or [f"c{i}" for i in range(np.shape(values)[1])])
        np.savetxt(path, values, "%.17g", ",", header=header, comments="", encoding="utf-8")
        return path

    return write
