"""No command loses a user's file, and no trouble on this computer ends in a traceback."""

import os
import subprocess
import sys

import pytest

from indep16.cli import saving


@pytest.fixture
def path(table_file, rng):
    return table_file(rng.normal(size=(16, 3)))


def command(*arguments, **options):
    line = [sys.executable, "-m", "indep16", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, check=False, **options)


@pytest.mark.parametrize("option", ["--csv", "--features-csv", "--report"])
def test_only_an_earlier_output_of_the_same_kind_is_replaced(cli, path, tmp_path, option):
    (tmp_path / "mine").write_text("person,hold\nann,1\n")
    assert "--force" in cli("screen", option, "mine", path, status=2).err
    assert (tmp_path / "mine").read_text() == "person,hold\nann,1\n"
    cli("screen", path, option, "mine", "--force")
    cli("screen", path, option, "mine")
    other = "--report" if option == "--report" else "--csv"
    assert "--force" in cli("check", path, "--x", 1, "--y", 2, other, "mine", status=2).err


def test_the_input_is_never_replaced_under_another_name(cli, path, tmp_path):
    before = path.read_bytes()
    os.link(path, tmp_path / "link.csv")
    assert "this command uses" in cli("screen", path, "--csv", "link.csv", "--force", status=2).err
    with path.open("rb") as file:
        assert command("screen", "-", "--csv", path, "--force", stdin=file).returncode == 2
    assert path.read_bytes() == before


def test_a_failed_write_leaves_the_old_file_whole(cli, path, tmp_path, monkeypatch):
    cli("screen", path, "--report", "page.html")
    before = (tmp_path / "page.html").read_bytes()

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(saving.os, "fsync", full)
    assert "No space" in cli("screen", path, "--report", "page.html", "--keep", 2, status=2).err
    assert (tmp_path / "page.html").read_bytes() == before
    assert sorted(own.name for own in tmp_path.iterdir()) == ["page.html", "table.csv"]


@pytest.mark.parametrize(("error", "status"), [(MemoryError, 2), (KeyboardInterrupt, 130)])
def test_running_out_of_memory_or_patience_gives_one_line(cli, path, monkeypatch, error, status):
    def fail(*_):
        raise error

    monkeypatch.setattr("indep16.cli.inputs.table", fail)
    assert cli("screen", path, status=status).err.count("\n") == 1


def test_a_cache_that_is_damaged_or_cannot_be_written_costs_only_time(path, tmp_path):
    program = "from indep16_device.kernels.integers import root; assert root(81) == 9"

    def run(cache):
        environment = os.environ | {"XDG_CACHE_HOME": str(cache)}
        subprocess.run([sys.executable, "-c", program], env=environment, check=True)

    run(path / "below a file")
    for kind in ("integers.root.*", "*.kernels.integers.*"):
        run(tmp_path / "cache")
        (file,) = (tmp_path / "cache").rglob(kind)
        file.write_bytes(file.read_bytes()[:-9])
    run(tmp_path / "cache")


def test_signs_are_spelt_out_under_a_windows_code_page(path):
    done = command(
        "check", path, "--x", 1, "--y", 2, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert b"p <= " in done.stdout
