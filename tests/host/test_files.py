"""Files as loggers and other tools write them, and as earlier releases saved them."""

import numpy as np
import pytest

import indep16
from indep16.errors import InputError
from indep16.reading import read_table
from tests.conftest import FILES

CLEAN = read_table(str(FILES / "clean.csv")).values
KINDS = (
    "stamped.txt tuples.txt labelled.txt cut_ends.txt percent_comments.txt row_names.csv "
    "decimal_commas.txt numbered_header.csv start_time_rows.csv dropouts.csv"
)


@pytest.mark.parametrize("name", KINDS.split())
def test_each_kind_gives_the_clean_files_result(cli, name):
    record = cli("screen", FILES / name, "--json").json()
    assert (record["rows"], record["pvalues"]) == (32, indep16.screen(CLEAN).pvalues.tolist())


@pytest.mark.parametrize(
    ("form", "names"),
    [
        ("[{}, {}, {}]", "123"),
        ("a={} b={} c={}", "abc"),
        ("{{'a': {}, 'b': {}, 'c': {}}}", "abc"),
        ("[12:00:01.250] a: {}\tb: {}\tc: {}", "abc"),
        ("09:15:00.001 -> ({}, {}, {})", "123"),
        ("a: {} g, b: {} g, c: {} g", "abc"),
    ],
)
def test_one_rule_reads_any_form_of_line_among_boot_messages(tmp_path, form, names):
    lines = [form.format(*row) for row in CLEAN]
    lines[9:9] = ["MPY: soft reboot"]
    (tmp_path / "log").write_text("\n".join([lines[5][7:], *lines, lines[5][:-9]]))
    table = read_table(str(tmp_path / "log"))
    assert table.names == tuple(names)
    np.testing.assert_array_equal(table.values, CLEAN)


def test_a_clock_in_nanoseconds_truth_values_and_gaps(cli):
    assert cli("screen", FILES / "nanoseconds.csv", "--json").json()["groups"] == [[1, 2]]
    assert cli("screen", FILES / "true_false.csv", "--json").json()["groups"] == [[0, 1]]
    record = cli("screen", FILES / "scattered_gaps.csv", "--json").json()
    first = record["findings"][0]
    assert (record["rows"], first["first"], first["second"]) == (48, 0, 1)
    assert 40 <= first["rows"] < 48


@pytest.mark.parametrize("form", ["{} ms", "${}", "{}%", "t={}", "<{}>x{}"])
def test_numbers_with_text_attached_are_never_dropped_with_only_a_note(tmp_path, form):
    lines = [f"{form.format(a, a)},{b},{c}" for a, b, c in CLEAN]
    (tmp_path / "table").write_text("\n".join(["a,b,c", *lines]))
    with pytest.raises(InputError, match=r"column 'a'.*text attached"):
        read_table(str(tmp_path / "table"))


def test_an_error_keeps_its_notes_and_says_who_is_a_person(cli, tmp_path):
    (tmp_path / "few.csv").write_text("who,a,b,note\nann,1,2,x\nann,2,3,y\n")
    err = cli("screen", "few.csv", "--by", "who", status=2).err
    assert "who 'ann' has only 2 rows" in err
    assert "Left out column 'note'" in err


def test_the_first_releases_files_still_open(cli):
    assert "PASSED" in cli("validate", "--replay", FILES / "faults-format-1.json").out
    recording = FILES / "recording-format-1.csv"
    rows = len(recording.read_text().splitlines()) - 2
    assert cli("check", recording, "--x", "x", "--y", "y", "--json").json()["rows"] == rows
    assert cli("monitor", recording).out.endswith("  dependent\n")
