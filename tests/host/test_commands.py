"""The commands, as a user runs them, on the virtual board."""

import csv
import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pytest

import indep16
from indep16.boards import compiling
from indep16.errors import BoardError
from indep16.model.sources import FIRMWARE

NASTY = ["<script>alert(1)</script>", "=cmd|' /C calc'!A0", "$a^^b$", "\x1b[31mred"]


def test_validate_reports_both_networks_beside_pearson(cli, tmp_path):
    costs = "--false-alarm-cost", 1, "--miss-cost", 1, "--dependent-share", 0.01
    figures = cli("validate", "--buffers", 20_001, "--json", "--report", "v.html", *costs).json()
    paper, wide = figures["networks"]["paper"], figures["networks"]["wide"]
    assert (figures["buffers"], figures["faults"]) == (20_001, 0)
    assert figures["board"].startswith("virtual")
    assert paper["spectrum"] == pytest.approx(paper["published_spectrum"], abs=0.03)
    for network in (paper, wide):
        ours, pearson = network["false_alarms"]["normal"].values()
        assert ours["low"] < ours["rate"] < ours["high"]
        assert pearson["rate"] == pytest.approx(ours["rate"])
    assert wide["misses"]["ring"]["network"]["high"] < wide["misses"]["ring"]["pearson"]["low"]
    assert wide["recommendation"]["alpha"] < 0.01
    assert (tmp_path / "v.html").read_text(encoding="utf-8").count("data:image/png") == 3


def test_a_dearer_miss_raises_the_recommended_alpha(cli):
    costs = "--false-alarm-cost", 1, "--miss-cost", 10, "--dependent-share", 0.5
    figures = cli("validate", "--buffers", 5000, "--network", "wide", "--json", *costs).json()
    assert figures["networks"]["wide"]["recommendation"]["alpha"] > 0.1


def test_validate_copes_with_one_buffer(cli):
    assert "PASSED" in cli("validate", "--buffers", 1, "--report", "v.html").out


def test_a_wrong_kernel_fails_validation_and_its_buffers_replay(cli, tmp_path):
    wrong = tmp_path / "wrong" / FIRMWARE.name
    shutil.copytree(FIRMWARE, wrong)
    source = (wrong / "kernels/paper.py").read_text(encoding="utf-8")
    # Too subtle for the self-test: only a long run of ties meets it.
    assert "slopes //= steps\n" in source
    source = source.replace("slopes //= steps\n", "slopes //= steps + int(steps < 3)\n")
    (wrong / "kernels/paper.py").write_text(source, encoding="utf-8")

    def validate(*arguments):
        command = [sys.executable, "-m", "indep16", "validate", "--json", *arguments]
        environment = os.environ | {"PYTHONPATH": str(wrong.parent)}
        done = subprocess.run(command, env=environment, capture_output=True, check=False)
        assert done.returncode == 1, done.stderr
        return json.loads(done.stdout)

    figures = validate("--buffers", "200")
    assert figures["self_test_passed"]
    assert figures["networks"]["paper"]["faults"] == figures["faults"] > 0
    assert validate("--replay", figures["saved"])["faults"] == figures["faults"]
    assert "PASSED" in cli("validate", "--replay", figures["saved"]).out


@pytest.mark.parametrize(
    ("version", "change", "message"),
    [
        (3, {}, "upgrade indep16"),
        ("1", {}, "not a file of faults"),
        (1, {"number": 0.5}, "not a file of faults"),
        (1, {"x": 16 * [0.5]}, "not a file of faults"),
        (1, {"y": 16 * [-1]}, "not a file of faults"),
    ],
)
def test_an_edited_file_of_faults_is_refused(cli, tmp_path, version, change, message):
    fault = {"network": "wide", "number": 0, "x": 16 * [0], "y": 16 * [0]} | change
    content = {"format": version, "settings": {}, "faults": [fault]}
    (tmp_path / "faults.json").write_text(json.dumps(content))
    assert message in cli("validate", "--replay", "faults.json", status=2).err


def test_check_gives_the_apis_fields(cli, table_file, rng):
    x, y = rng.normal(size=(2, 16))
    record = cli("check", table_file(np.c_[y, x]), "--x", "c1", "--y", "c0", "--json").json()
    expected = indep16.check(x, y)
    for field in ("verdict", "dependent", "pvalue", "r", "r0", "r1", "hamming"):
        assert record[field] == getattr(expected, field)


@pytest.mark.parametrize("rows", [5, 30, 165])
def test_check_gives_one_verdict_on_all_the_rows(cli, table_file, rng, rows):
    x, noise = rng.normal(size=(2, rows))
    options = table_file(np.c_[x, 9 * x + noise]), "--x", 1, "--y", 2
    assert f"Verdict on {rows} rows" in cli("check", *options).out
    (row,) = csv.DictReader(io.StringIO(cli("check", *options, "--csv").out))
    expected = indep16.check(x, 9 * x + noise)
    assert (row["verdict"], float(row["pvalue"]), row["r0"]) == (
        expected.verdict,
        expected.pvalue,
        "",
    )
    assert float(row["rank_correlation"]) == expected.rank_correlation


def test_cannot_tell_gives_the_correlation_and_its_cause(cli, table_file, rng):
    options = (
        table_file(np.arange(20)[:, None] + 0.1 * rng.normal(size=(20, 2))),
        "--x",
        1,
        "--y",
        2,
    )
    assert (
        "cannot tell: serial correlation (p ≤ 1e-09, rank correlation 1.00)"
        in cli("check", *options).out
    )
    assert cli("check", *options, "--unordered", "--json").json()["dependent"]


def test_too_few_rows_are_said_to_be(cli, table_file, rng):
    path = table_file(rng.normal(size=(5, 4)))
    assert "No finding is possible" in cli("check", path, "--x", 1, "--y", 2, "--alpha", 0.01).out
    assert "too few for a lone finding among this many pairs" in cli("screen", path).out


def test_a_persons_answer_is_the_apis_on_their_rows_alone(cli, table_file, rng):
    rows = rng.integers(3, size=(90, 4))
    path = table_file(np.c_[np.arange(90) // 30, rows])
    screened = cli("screen", path, "--by", 1, "--json").json()["people"]["2"]
    assert screened["pvalues"] == indep16.screen(rows[60:]).pvalues.tolist()
    checked = cli("check", path, "--by", 1, "--x", 2, "--y", 3, "--json").json()["people"]["2"]
    assert checked["pvalue"] == indep16.check(*rows[60:, :2].T).pvalue


@pytest.mark.parametrize(
    "content",
    ["1\n3\n2\n", "c2,c1,c0\n2,3,1\n", "feature,worth\nc1,3\nc0,1\nc2,2\n", "c1,3\nc0,1\nc2,2\n"],
)
def test_priorities_come_from_a_file(cli, table_file, tmp_path, rng, content):
    (tmp_path / "worth.csv").write_text(content)
    path = table_file(rng.normal(size=(20, 1)) * [1, 2, 3])
    assert cli("screen", path, "--priority", "worth.csv").out.startswith(
        "Keep 1 of 3, with no pairwise dependence found: c1\n"
    )


def test_many_people_get_one_screen_of_text_and_a_folded_page(cli, table_file, tmp_path, rng):
    path = table_file(
        np.c_[np.arange(400) // 10, rng.normal(size=(400, 1)) + rng.normal(size=(400, 9))]
    )
    out = cli("screen", path, "--by", 1, "--priority", "quality", "--report", "page.html").out
    assert out.startswith("Keep ")
    assert len(out.splitlines()) < 35
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert page.count("<details>") == 40
    assert hashlib.sha256(path.read_bytes()).hexdigest() in page


@pytest.mark.parametrize("samples", [5, 31, 100])
def test_validate_takes_any_count_of_samples(cli, samples):
    figures = cli("validate", "--samples", samples, "--buffers", 400, "--json").json()
    assert (figures["samples"], figures["faults"], list(figures["networks"])) == (
        samples,
        0,
        ["wide"],
    )


def test_monitor_names_the_pairs_and_both_commands_draw_signals(cli, table_file, tmp_path, rng):
    values = rng.normal(size=(400, 4)).cumsum(axis=0)
    values[:, 3] += 3 * np.roll(values[:, 1], 2)
    path = table_file(values[2:])
    assert (
        "c1 and c3: monotone, from sample to sample; c3 follows c1 by 2 samples"
        in cli("monitor", path, "--columns", "2-4", "--report", "m.html").out
    )
    cli("check", path, "--x", "c1", "--y", "c3", "--report", "c.html")
    for page in ("m.html", "c.html"):
        assert (tmp_path / page).read_text(encoding="utf-8").count("data:image/png") == 3


def test_a_category_called_average_is_no_summary_row(cli, tmp_path, rng):
    lines = [f"{pace},{rng.random()},{rng.random()}" for pace in 16 * ["slow", "average", "fast"]]
    (tmp_path / "pace.csv").write_text("\n".join(["pace,a,b", *lines]))
    assert cli("screen", "pace.csv", "--json").json()["rows"] == 48


def test_a_constant_column_gives_valid_json(cli, table_file):
    text = cli("check", table_file(np.c_[np.ones(16), range(16)]), "--x", 1, "--y", 2, "--json").out
    record = json.loads(text, parse_constant=pytest.fail)
    assert (record["reason"], record["r"], record["pvalue"]) == ("constant channel", None, 1)


@pytest.mark.parametrize(("step", "borderline"), [(0.001, False), (40, True)])
def test_a_coarse_sensor_makes_a_verdict_borderline(cli, table_file, rng, step, borderline):
    x = rng.permutation(16)
    options = "--x", 1, "--y", 2, "--unordered", "--resolution", step, "--json"
    record = cli("check", table_file(np.c_[x, x]), *options).json()
    assert (record["dependent"], record["borderline"]) == (True, borderline)


def test_screen_gives_the_apis_fields(cli, table_file, rng):
    values = rng.normal(size=(32, 1)) + rng.normal(size=(32, 70))
    record, expected = (
        cli("screen", table_file(values), "--json", "--keep", 9).json(),
        indep16.screen(values),
    )
    assert record["pvalues"] == expected.pvalues.tolist()
    assert (record["keep"], record["groups"]) == (expected.keep, expected.groups)
    assert record["findings"] == [vars(finding) for finding in expected.findings]
    assert record["least_dependent"] == expected.least_dependent(9)


def test_a_person_with_too_few_rows_is_named_and_the_rest_go_on(cli, table_file, rng):
    x = rng.normal(size=35)
    path = table_file(np.c_[np.arange(35) // 16, x, 2 * x], ["who", "a", "b"])
    record = cli("screen", path, "--by", "who", "--json").json()
    assert list(record["people"]) == ["0", "1"]
    assert "Left out 2: only 3 rows" in record["notes"][0]
    assert record["most_people"] == [
        {"first": "a", "second": "b", "people": 2, "near_duplicate_for": 2}
    ]


def test_column_names_stay_text_in_the_page_the_csv_and_the_terminal(
    cli, table_file, rng, tmp_path
):
    values = rng.normal(size=(16, 1)) * [1, 2, 3, 4]
    out = cli("screen", table_file(values, NASTY), "--report", "s.html", "--csv", "s.csv").out
    assert "\x1b" not in out
    with (tmp_path / "s.csv").open(encoding="utf-8-sig", newline="") as file:
        names = {row["first"] for row in csv.DictReader(file)}
    assert "'" + NASTY[1] in names
    assert NASTY[1] not in names

    page, tags, words = HTMLParser(), [], []
    page.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    page.handle_data = words.append
    page.feed((tmp_path / "s.html").read_text(encoding="utf-8"))
    assert NASTY[0] in words
    assert not {"script", "link", "a"} & {tag for tag, _ in tags}
    assert [a["src"][:10] for tag, a in tags if tag == "img"] == 2 * ["data:image"]


def test_monitor_replays_a_file_to_its_first_decision(cli, table_file, rng):
    x = rng.normal(size=480)
    path = table_file(np.c_[x, np.cos(2 * x)])
    lines = cli("monitor", path).out.splitlines()
    assert lines[0].startswith("Monitoring on board virtual")
    assert lines[-1].endswith("dependent")
    assert len(lines) < 8
    assert len(cli("monitor", path, "--repeat", "--json").out.splitlines()) == 30


def test_bench_on_the_virtual_board_claims_no_cycles(cli, monkeypatch):
    monkeypatch.setattr("indep16.benchmark.measuring._LINK_SECONDS", 0.1)
    figures = cli("bench", "--json").json()
    assert figures["paper_cycles"] is None
    assert figures["wide_buffers_per_second"] > 0


def test_bench_fails_on_a_wrong_answer(cli, monkeypatch):
    right = indep16.model.batch.run
    monkeypatch.setattr(
        "indep16.model.batch.run", lambda n, x, y, s: right(n, x, y[::-1].copy(), s)
    )
    assert "wrong" in cli("bench", status=1).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("screen nowhere.csv", "nowhere.csv"),
        ("screen short.csv", "only 3 rows"),
        ("check table.csv --x c0 --y c9", "c9"),
        ("check table.csv --x 1-2 --y 3", "one column each"),
        ("screen table.csv --alpha 5", "from 1e-09 to 0.5"),
        ("screen table.csv --csv table.csv", "would overwrite"),
        ("screen table.csv --report no/where.html", "folder that exists"),
        ("screen table.csv --json --csv", "cannot both"),
        ("validate --miss-cost 1", "--false-alarm-cost"),
        ("validate --by c0", "need --data"),
        ("validate --replay table.csv", "not a file of faults"),
        ("validate --board pico-sin", "does not exist"),
        ("monitor --board virtual", "no sensors"),
        ("monitor table.csv --columns c0", "fewer than two"),
        ("monitor --pins 26,26", "different pins"),
        ("screen table.csv --priority quality", "needs --by"),
        ("validate --samples 12 --network paper", "exactly 16"),
        ("monitor --record table.csv", "never overwritten"),
        ("image --output o.uf2 --rate 5", "need --autostart"),
        ("image --output o.uf2 --autostart --pins 1,2", "from 26 to 29"),
        ("flash --board virtual", "needs no flashing"),
        ("image --base table.csv --output out.uf2", "not a UF2"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(cli, table_file, tmp_path, rng, arguments, message):
    before = table_file(rng.normal(size=(16, 3))).read_bytes()
    (tmp_path / "short.csv").write_text("a,b\n1,2\n3,4\n5,7\n")
    err = cli(*arguments.split(), status=2).err
    assert message in err
    assert err.count("\n") == 1
    assert (tmp_path / "table.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("mpy", "message"),
    [
        (0, "older than 1.23"),
        (6 | 2 << 8 | 4 << 10, "older than 1.23"),
        (6, "native emitter"),
        (6 | 3 << 8 | 2 << 10, "not a 32-bit Cortex-M"),
        (7 | 4 << 10, "upgrade indep16"),
    ],
)
def test_an_unsupported_board_is_told_what_it_lacks(mpy, message):
    with pytest.raises(BoardError, match=message):
        compiling.architecture_of(mpy)


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "indep16", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "screen" in done.stdout
    assert "numpy" not in done.stderr


def test_reports_draw_the_largest_floats(cli, table_file, rng):
    path = table_file(rng.normal(size=(20, 1)).clip(-3, 3) * [5e307, 1e-310])
    assert "Keep 1" in cli("screen", path, "--report", "screen.html").out
    assert "dependent" in cli("check", path, "--x", 1, "--y", 2, "--report", "check.html").out
