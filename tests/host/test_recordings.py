"""The commands on real biometric recordings."""

import pytest

import indep16
from indep16.reading import read_table

COPIES = "Jitter:RAP", "Jitter:DDP"


def assert_copies_found(names, findings, keep):
    pair = tuple(map(names.index, COPIES))
    assert pair in [(f["first"], f["second"]) for f in findings if f["near_duplicate"]]
    assert not set(pair) <= set(keep)


@pytest.mark.parametrize("columns", [[], ["--columns", "7-"]])
def test_the_two_jitters_are_near_duplicates_for_every_person(cli, data, columns):
    path = data / "parkinsons_updrs.data"
    people = cli("screen", path, "--by", "subject#", "--json", *columns).json()["people"]
    assert len(people) == 42
    for person in people.values():
        assert_copies_found(person["names"], person["findings"], person["keep"])


def test_they_are_found_from_each_persons_first_16_rows(data):
    table = read_table(str(data / "parkinsons_updrs.data"), by="subject#")
    for person in table.by_person().values():
        result = indep16.screen(person.values[:16])
        assert_copies_found(table.names, list(map(vars, result.findings)), result.keep)


def test_the_workbook_gives_the_result_of_its_csv(cli, data):
    results = [
        cli("screen", data / f"meu_mobile_keystroke.{kind}", "--by", "Subject", "--json").json()
        for kind in ("csv", "xlsx")
    ]
    assert len(results[0]["people"]) == 56
    for result in results:
        del result["notes"]
        for person in result["people"].values():
            del person["audit"]["repeated_rows"], person["audit"]["copied_rows"]  # line numbers
    assert results[0] == results[1]


def test_the_accelerometers_go_to_the_signal_test(cli, data):
    record = cli("screen", data / "daphnet_S06R02E0.csv", "--json").json()
    assert len(record["audit"]["drifting"]) == 9
    assert record["audit"]["constant"] == ["is_anomaly"]
    assert len(record["findings"]) >= 5
    assert all(finding["signal_pvalue"] and finding["kind"] for finding in record["findings"])


def test_the_keystroke_files_labels_are_named(cli, data):
    people = cli("screen", data / "IIITBh-Big.csv", "--by", "subject", "--json").json()["people"]
    assert {tuple(p["audit"]["label_like"]) for p in people.values()} == {("sessionIndex", "rep")}


def test_validate_flags_real_pairs_but_not_their_shuffles(cli, data):
    options = "--by", "Subject", "--buffers", 20_000, "--json"
    networks = cli("validate", "--data", data / "meu_mobile_keystroke.csv", *options).json()[
        "networks"
    ]
    wide, paper = networks["wide"]["data"], networks["paper"]["data"]
    assert wide["shuffled"]["network"]["low"] <= 0.05 < wide["flagged"]["network"]["low"]
    assert paper["shuffled"]["network"]["low"] > 0.25
