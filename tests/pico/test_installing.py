"""Flashing, the drag-and-drop image, and the link to a real MicroPython under faults."""

import struct
from pathlib import Path

import pytest
from littlefs import LittleFS

from indep16.boards import flashing, ports, repl, uf2
from indep16.boards.board import open_board, serving
from indep16.errors import InputError
from indep16.model.settings import Settings
from tests.pico.conftest import PATIENCE
from tests.pico.test_alone import wait_for
from tests.support import FaultyPort, assert_as_the_model

USERS_MAIN = b"print('the user\\'s own program')\n"


def test_a_cut_off_flash_is_finished_and_the_users_program_is_kept(
    cli, boot, firmware, monkeypatch
):
    # The emulated link is slow, so the larger files are there already, as after an earlier attempt.
    arrived = {
        f"indep16_incoming/{flashing._staged_name(path, content)}": content[:-1]
        if "wire" in path
        else content
        for path, content in firmware.items()
        if len(content) > 200
    }
    pico = boot(arrived | {"main.py": USERS_MAIN, "lib/theirs.py": b"x = 1"})
    with monkeypatch.context() as patch:
        patch.setattr("indep16.boards.flashing._COPY_SECONDS", 2)
        assert "flash` again" in cli("flash", "--board", pico.url, status=2).err
    assert "has no indep16 firmware" in cli("validate", "--board", pico.url, status=2).err

    done = cli("flash", "--board", pico.url, "--autostart", "--json").json()
    assert (done["architecture"], done["starter"]) == ("armv6m", "boot.py")
    wait_for(lambda: pico.events("led-high"))  # the monitor runs beside the user's program
    kept = pico.run("print(json.dumps([open(n).read() for n in ('main.py', 'lib/theirs.py')]))")
    assert kept == [USERS_MAIN.decode(), "x = 1"]


def test_flash_writes_nothing_when_both_starting_files_are_the_users(cli, boot):
    pico = boot({"main.py": USERS_MAIN, "boot.py": b"# mine"})
    assert "both yours" in cli("flash", "--board", pico.url, "--autostart", status=2).err
    no_adc = "--autostart", "--pins", "1,2"
    assert "check --pins" in cli("flash", "--board", pico.url, *no_adc, status=2).err
    assert "lib" not in pico.run("import os; print(json.dumps(os.listdir()))")


def test_ctrl_c_reaches_the_repl_and_the_users_program_runs_after_the_server(boot, firmware):
    with ports.open_port(boot(firmware | {"main.py": USERS_MAIN}).url) as port:
        with serving(ports.Connection(port, "pico", PATIENCE)):
            port.write(repl.CTRL_C)
            assert b"KeyboardInterrupt" in repl.read_until(port, b"\x04>", 60)
        assert b"soft reboot" in repl.read_until(port, b"the user's own program", 60)


def test_the_image_boots_and_monitors_by_itself(cli, boot, base, rng):
    cli("image", "--base", base, "--output", "all.uf2", "--autostart")
    pico = boot(Path("all.uf2").read_bytes())
    wait_for(lambda: pico.events("led-high"))
    assert "PASSED" in cli("validate", "--board", pico.url, "--buffers", 12).out
    with open_board(pico.url) as board:
        assert_as_the_model(board, rng, 12, 16, Settings())


def test_the_image_is_whole_sectors_numbered_in_order(base, firmware):
    image = uf2.combine(base.read_bytes(), firmware)
    blocks = list(uf2._BLOCK.iter_unpack(image))
    assert [(b[5], b[6]) for b in blocks] == [(n, len(blocks)) for n in range(len(blocks))]
    assert all(block[3] % 4096 == n % 16 * 256 for n, block in enumerate(blocks))
    with pytest.raises(InputError, match="already holds a file system"):
        uf2.combine(image, firmware)


def as_another_board(base, family, start, size, extra=b""):
    """The Pico's MicroPython, relabelled: there is no emulator for the others."""
    pages = uf2.read(base.read_bytes()).pages
    code = b"".join(pages[address] for address in sorted(pages)) + extra
    place = struct.pack("<2I", 0x1020_0000 - 1408 * 1024, 1408 * 1024)
    assert code.count(place) == 1
    code = code.replace(place, struct.pack("<2I", start, size))
    return uf2._pack(uf2._split(code, 0x1000_0000), family)


@pytest.mark.parametrize(("family", "header"), [(0xE48BFF59, 4 << 2), (0xE48BFF5A, 11 << 2)])
def test_a_pico_2s_image_has_its_own_file_system_and_code(cli, base, family, header):
    magics = 0x0A324655, 0x9E5D5157
    erratum = uf2._BLOCK.pack(*magics, 0x2000, 0x10FFFF00, 256, 0, 2, 0xE48BFF57, b"", 0x0AB16F30)
    Path("two.uf2").write_bytes(erratum + as_another_board(base, family, 0x1010_0000, 3 << 20))
    cli("image", "--base", "two.uf2", "--output", "all.uf2")
    written = uf2.read(Path("all.uf2").read_bytes())
    assert (written.preamble, written.family, max(written.pages)) == (erratum, family, 0x103F_FF00)
    disk = LittleFS(block_size=4096, block_count=768, prog_size=256, mount=False)
    disk.context.buffer[:] = b"".join(p for at, p in written.pages.items() if at >= 0x1010_0000)
    disk.mount()
    with disk.open("lib/indep16_device/checker.mpy", "rb") as file:
        assert file.read(3)[2] & ~3 == header


@pytest.mark.parametrize(
    ("family", "start", "extra", "words"),
    [
        (0x68ED2B88, 0x1010_0000, b"", "not for an RP2040 or RP2350"),
        (0xE48BFF56, 0, b"", "no file system that is known"),
        (0xE48BFF56, 0x1010_0000, b"Board MSC", "no file system that is known"),
    ],
)
def test_other_bases_are_refused(base, firmware, family, start, extra, words):
    with pytest.raises(InputError, match=words):
        uf2.combine(as_another_board(base, family, start, 1 << 20, extra), firmware)


def test_a_cut_off_base_is_refused(base, firmware):
    with pytest.raises(InputError, match="cut short"):
        uf2.combine(base.read_bytes()[: -40 * 512], firmware)


def test_flash_writes_nothing_without_room(cli, boot):
    pico = boot({"log": bytes(1_300_000)})
    assert "short of room" in cli("flash", "--board", pico.url, status=2).err
    assert pico.run("import os; print(json.dumps(os.listdir()))") == ["log"]


def test_the_first_releases_firmware_is_told_to_be_flashed(cli, boot):
    pico = boot({"lib/indep16_device/__init__.py": b"", "lib/indep16_device/server.py": b""})
    assert (
        "older firmware: run `indep16 flash`" in cli("validate", "--board", pico.url, status=2).err
    )


def test_300_buffers_come_back_right_through_damage_and_ctrl_c(pico, rng):
    with ports.open_port(pico.url) as clean:
        port = FaultyPort(clean, rng, one_in=1000, ctrl_c=0.05)
        port.at_byte = {12_000: lambda: clean.write(repl.CTRL_C)}
        with serving(ports.Connection(port, "pico", PATIENCE)) as board:
            assert_as_the_model(board, rng, 300, 16, Settings())
    assert board.link.restarts >= 1
    assert board.link.resends >= 15
