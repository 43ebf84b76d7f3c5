"""The three ways to install the folder that `indep16 package` writes."""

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


def test_a_copied_folder_runs_and_holds_nothing_of_an_earlier_one(cli, boot, rng):
    cli("package", "--output", "out")
    Path("out/indep16_device/kernels/stale.mpy").touch()
    Path("out/notes.txt").write_text("mine")
    cli("package", "--output", "out")
    files = {
        f"lib/{path.relative_to('out').as_posix()}": path.read_bytes()
        for path in Path("out/indep16_device").rglob("*.*")
    }
    assert not any("stale" in path for path in files)
    assert Path("out/notes.txt").read_text() == "mine"
    with open_board(boot(files).url) as board:
        assert_as_the_model(board, rng, 4, 24, Settings())


def test_a_users_own_manifest_is_kept(cli):
    Path("manifest.py").write_text("# mine")
    assert "--force" in cli("package", "--output", ".", status=2).err
    assert [path.read_text() for path in Path().iterdir()] == ["# mine"]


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
