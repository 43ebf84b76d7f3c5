"""The three ways to install the folder that `indep16 package` writes."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from indep16.boards.board import open_board
from indep16.model.settings import Settings
from tests.support import assert_as_the_model
from tools import pico_image


def assert_passes_its_self_test(pico):
    with open_board(pico.url) as board:
        assert board.passes_whole_self_test()


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in Path(folder).rglob("*")
        if path.is_file()
    }


def test_a_copied_folder_runs(cli, boot, rng):
    cli("package", "--output", "out")
    files = {f"lib/indep16_device/{k}": v for k, v in contents("out/indep16_device").items()}
    with open_board(boot(files).url) as board:
        assert_as_the_model(board, rng, 4, 24, Settings())


def test_writing_it_again_replaces_ours_alone(cli):
    mine = dict.fromkeys(["notes.txt", "indep16_device/my.json", "indep16_frozen/my.mpy"], b"mine")
    cli("package", "--output", "out")
    for name, content in mine.items():
        Path("out", name).write_bytes(content)
    for folder in ("out", "fresh"):
        cli("package", "--output", folder, "--architecture", "rv32imc")
    assert contents("out") == contents("fresh") | mine


def test_an_edited_manifest_is_kept_and_a_failure_changes_nothing(cli):
    cli("package", "--output", "out")
    for name in ("manifest.py", "package.json"):
        Path("out", name).write_text(Path("out", name).read_text() + " ")
    shutil.rmtree("out/indep16_frozen")
    Path("out/indep16_frozen").touch()
    before, again = contents("out"), ("package", "--output", "out", "--architecture", "rv32imc")
    assert "your package.json and manifest.py" in cli(*again, status=2).err
    assert "could not be written" in cli(*again, "--force", status=2).err
    assert contents("out") == before


@pytest.mark.slow
def test_mip_installs_it(cli, boot):
    cli("package", "--output", "out")
    pico = boot({})
    mip = "-m", "mpremote", "connect", f"port:{pico.url}", "mip", "install", "out/package.json"
    subprocess.run([sys.executable, *mip], check=True, capture_output=True)
    assert_passes_its_self_test(pico)


@pytest.mark.slow
def test_frozen_it_needs_no_file_and_little_ram(cli, boot, tmp_path):
    cli("package", "--output", "out")
    pico = boot(pico_image.build(tmp_path, tmp_path / "out/manifest.py"))
    assert_passes_its_self_test(pico)
    assert "PASSED" in cli("validate", "--board", pico.url, "--buffers", 20).out
    used = pico.run("""
import gc
gc.collect()
start = gc.mem_alloc()
from indep16_device import Checker
checker = Checker()
gc.collect()
print(gc.mem_alloc() - start)
""")
    print(f"{used} bytes")
    assert used < 16_000
