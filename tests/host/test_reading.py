import io
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from indep16.errors import InputError
from indep16.reading import ReadOptions, read_table
from indep16.reading.limits import LIMITS
from indep16.reading.numeric import to_numbers

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
needs_data = pytest.mark.skipif(
    not DATA.is_dir(), reason="the recordings are not in ../shared/data"
)

CLEAN = "x,y\n0.5,-2\n1.25,4\n3,1500\n"
VALUES = [[0.5, -2], [1.25, 4], [3, 1500]]
WIDE = 'who,a,b,a,"c,d",a (2),note\nann,1,2,3,4,5,ok\nbob,6,7,8,9,10,ok\nann,2,3,4,5,6,ok\n'


@pytest.fixture
def read(tmp_path):
    def read(content, by=None, columns=(), exclude=(), **options):
        path = tmp_path / "input"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(
            str(path), ReadOptions(**options), by=by, columns=columns, exclude=exclude
        )

    return read


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def xlsx(**sheets):
    """A minimal workbook. Each sheet is a dict from row number to cells."""

    def cell(place, value):
        if not isinstance(value, str):
            return f'<c r="{place}"><v>{value}</v></c>'
        if value.startswith("#"):
            return f'<c r="{place}" t="e"><v>{value}</v></c>'
        return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'

    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

    def link(name, kind, target):
        return f'<Relationship Id="{name}" Type="{kinds}/{kind}" Target="{target}"/>'

    listing = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
    links = "".join(link(name, "worksheet", f"worksheets/{name}.xml") for name in sheets)
    root = link("book", "officeDocument", "xl/workbook.xml")
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as book:
        book.writestr("_rels/.rels", f"<Relationships>{root}</Relationships>")
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        book.writestr(
            "xl/workbook.xml", f'<workbook xmlns:r="{kinds}"><sheets>{listing}</sheets></workbook>'
        )
        for name, rows in sheets.items():
            body = "".join(
                f'<row r="{n}">'
                + "".join(cell(f"{chr(65 + i)}{n}", value) for i, value in enumerate(row))
                + "</row>"
                for n, row in rows.items()
            )
            sheet = f"<worksheet><sheetData>{body}</sheetData></worksheet>"
            book.writestr(f"xl/worksheets/{name}.xml", sheet)
    return stream.getvalue()


SPELLINGS = {
    "clean": (CLEAN, {}, None),
    "bom and crlf": ("\ufeff" + CLEAN.replace("\n", "\r\n"), {}, None),
    "cr": (CLEAN.replace("\n", "\r"), {}, None),
    "tabs": (CLEAN.replace(",", "\t"), {}, None),
    "semicolons": (CLEAN.replace(",", ";"), {}, None),
    "padded": (CLEAN.replace(",", " , "), {}, None),
    "whitespace": ("  x   y\n 0.5  -2\n1.25   4\n   3 1500 \n", {}, None),
    "aligned tabs": (CLEAN.replace(",", "\t\t"), {"delimiter": "space"}, None),
    "utf-16": (CLEAN.encode("utf-16"), {"encoding": "utf-16"}, None),
    "decimal commas": ("x;y\n0,5;-2\n1,25;4\n3;1\u00a0500\n", {}, None),
    "quoted decimal commas": ('x,y\n"0,5",-2\n"1,25",4\n3,1500\n', {}, None),
    "typographic minus": (CLEAN.replace("-", "\u2212"), {}, None),
    "savetxt header": ("# " + CLEAN.replace(",", " "), {"header": 1}, None),
    "thousands commas": (CLEAN.replace("1500", '"1,500"'), {}, "'1,500'"),
    "thousands points": ("x;y\n0,5;-2\n1,25;4\n3;1.500\n", {}, "'1.500'"),
    "recording": ("# indep16 recording, format 1, 100 samples a second\n" + CLEAN, {}, "line 1"),
    "quote in a comment": ('# a,"b\n' + CLEAN, {}, "line 1"),
    "title": ("Study of a, b, c\n" + CLEAN, {}, "line 1"),
    "metadata": ("Device,Pico\nRate,100\n\n" + CLEAN, {}, "lines 1, 2"),
    "units": (CLEAN.replace("y\n", "y\n-,-\n"), {}, "line 2"),
    "distinct units": (CLEAN.replace("y\n", "y\nms,g\n"), {"header": 1}, "line 2"),
    "empty rows": (CLEAN.replace("4\n", "4\n\n,\n#DIV/0!,\n"), {}, "lines 4, 5, 6"),
    "trailing delimiter": (CLEAN.replace("\n", ",\n"), {}, "column '3'"),
    "header again": (CLEAN.replace("4\n", "4\nx,y\n"), {}, "line 4"),
    "totals": ("t,x,y\na,0.5,-2\nb,1.25,4\nc,3,1500\nTotal,4.75,1502\n", {}, "line 5"),
}


@pytest.mark.parametrize(("content", "options", "note"), SPELLINGS.values(), ids=SPELLINGS)
def test_spellings_give_the_clean_result(read, content, options, note):
    table = read(content, **options)
    assert table.names == ("x", "y")
    assert_array_equal(table.values, VALUES)
    assert note in " ".join(table.notes) if note else table.notes == ()


REFUSALS = [
    ("", {}, "empty"),
    ("# only this\n", {}, "no data"),
    ("x,y\n", {}, "no rows"),
    ("x,y\na,b\n", {}, "no column of numbers"),
    (b"x,\xe9\n1,2\n", {}, "--encoding"),
    (b"\0\1\2", {}, "binary"),
    (CLEAN, {"encoding": "rot13"}, "--encoding"),
    (CLEAN, {"delimiter": "ab"}, "--delimiter"),
    (CLEAN, {"decimal": ";"}, "--decimal"),
    (CLEAN, {"header": 9}, "--header 9"),
    (CLEAN, {"sheet": "a"}, "--sheet"),
    (CLEAN + "1\n", {}, "line 5 has 1 cell"),
    (CLEAN + "1,2,3\n", {}, "line 5 has 3 cells"),
    (CLEAN + '"1,2\n3,4\n', {}, "line 5 has an unclosed"),
    (CLEAN + "1,oops\n", {}, "line 5, column 'y': 'oops'"),
    (CLEAN + "1,1_2\n", {}, "'1_2'"),
    (CLEAN + '1,"1\n2"\n', {}, "line 5, column 'y'"),
    (CLEAN + "1,-inf\n", {}, "line 5, column 'y': '-inf' is infinite"),
    (CLEAN + "1,1e999\n", {}, "infinite"),
    (CLEAN + f"1,{2**60}\n2,{2**60 + 1}\n", {}, "too many digits"),
    ('x,y\n"1,234",5\n', {}, "'1,234'.*--decimal"),
    ("x;y\n1.234;5\n", {}, "'1.234'.*--decimal"),
    ("x\ty\n873\t4\n1.234\t5\n", {}, "'1.234'.*--decimal"),
    ("x\n1,5\n2,5\n", {}, "--decimal"),
    ("x,y\nms,g\n1,2\n3,4\n", {}, "lines 1, 2.*--header"),
    ("oops,2\n3,4\n5,6\n", {}, "line 1.*--header"),
    ("who,x\nann,1\n,2\n", {"by": "who"}, "line 3.*--by"),
    (WIDE, {"by": "1-2"}, "one column"),
    (WIDE, {"columns": ["a"]}, "columns 2, 4; give its number"),
    (WIDE, {"columns": ["b", "3"]}, "twice"),
    (WIDE, {"columns": ["nite"]}, "nearest names are 'note'"),
    (WIDE, {"columns": ["note"]}, "holds text"),
    (WIDE, {"columns": ["5-9"]}, "1 to 7"),
    (WIDE, {"columns": ["b"], "by": "b"}, "both"),
    (b"PK\3\4 broken", {}, "workbook"),
    (xlsx(one={1: [1]}), {"sheet": "two"}, "--sheet takes one"),
    (xlsx(one={1: [1] * 26, 1_000_000: [1]}), {}, "cells"),
    (xlsx(one={1: ["x"], 2: [0.5], 3: ["1,234"]}), {}, "line 3.*--decimal"),
    (npy(np.array([{}])), {}, "pickled"),
    (npy(np.zeros((2, 2, 2))), {}, "shape"),
    (npy(np.zeros(2, complex)), {}, "complex"),
    (npy(np.zeros(9))[:-8], {}, "npy"),
    (npy(np.array([0, 2**60, 2**60 + 1])), {}, "line 3.*too many digits"),
]


@pytest.mark.parametrize(("content", "options", "cause"), REFUSALS, ids=[r[2] for r in REFUSALS])
def test_refusals_name_the_cause_in_one_line(read, content, options, cause):
    with pytest.raises(InputError, match="input: .*" + cause) as refusal:
        read(content, **options)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("name", ["absent.csv", ".", "a\0b"])
def test_unreadable_paths(tmp_path, name):
    with pytest.raises(InputError, match="cannot be read"):
        read_table(str(tmp_path / name))


@pytest.mark.parametrize(("decimal", "value"), [(".", 1234), (",", 1.234)])
def test_decimal_settles_an_ambiguous_number(read, decimal, value):
    assert read("x;y\n1,234;5\n", decimal=decimal).values.tolist() == [[value, 5]]
    assert read("x\n1,234\n", decimal=decimal, delimiter="tab").values.tolist() == [[value]]


def test_one_column_with_decimal_commas_is_not_two(read):
    assert read("1,5\n2,5\n", decimal=",").values.tolist() == [[1.5], [2.5]]


def test_no_header(read):
    table = read("1,NA\n3,4\n5,6\n")
    assert table.names == ("1", "2")
    assert_array_equal(table.values, [[1, np.nan], [3, 4], [5, 6]])
    assert read("10,20\n1,2\n", header=1).names == ("10", "20")


def test_missing_cells_keep_their_rows(read):
    table = read("x,y\nNA,NaN\n1,\n?,2\n\n#N/A,3\n4,5\n")
    assert_array_equal(np.isnan(table.values), [[1, 1], [0, 1], [1, 0], [1, 0], [0, 0]])
    assert table.lines.tolist() == [2, 3, 4, 6, 7]


@pytest.mark.parametrize(
    ("choice", "names"),
    [
        ({}, ("a", "b", "a (3)", "c,d", "a (2)")),
        ({"columns": ["c,d", "B"]}, ("c,d", "b")),
        ({"columns": ["4,2-3"]}, ("a (3)", "a", "b")),
        ({"columns": ["4-"], "exclude": ["c,d"]}, ("a (3)", "a (2)")),
        ({"exclude": ["2,a (3)", "5-"]}, ("b",)),
    ],
)
def test_choosing_columns(read, choice, names):
    table = read(WIDE, **choice)
    first_row = {"a": 1, "b": 2, "a (3)": 3, "c,d": 4, "a (2)": 5}
    assert table.names == names
    assert table.values[0].tolist() == [first_row[name] for name in names]


def test_a_stray_cell_does_no_harm_outside_the_choice(read):
    assert read(CLEAN + "1,oops\n", exclude=["y"]).values.tolist() == [[0.5], [1.25], [3], [1]]


def test_by_person(read):
    people = read(WIDE, by="who", columns=["b"]).by_person()
    assert list(people) == ["ann", "bob"]
    assert people["ann"].values.tolist() == [[2], [3]]
    assert people["ann"].lines.tolist() == [2, 4]
    whole = read(CLEAN)
    assert whole.by_person()[""] is whole


def test_a_person_called_max_is_not_a_summary(read):
    table = read("who,x\nMax,1\n007,2\nMax,3\n7,9\nMean,4\n", by="who")
    assert table.labels == ("Max", "007", "Max", "7")


def test_an_unlabelled_total_is_pointed_out(read):
    assert "line 6" in read("x,y\n1,5\n2,6\n3,7\n4,9\n10,27\n").notes[0]


def test_workbook(read):
    book = xlsx(
        cover={1: ["Exported today"]},
        data={
            2: ["A title"],
            4: ["who", "x", "y"],
            5: [1, 1.234, "2,5"],
            6: ["", "", "#DIV/0!"],
            7: ["1.0", "#N/A", 4],
        },
        more={1: ["z"], 2: [7]},
    )
    table = read(book, by="who", decimal=",")
    assert (table.names, table.labels, table.lines.tolist()) == (("x", "y"), ("1", "1"), [5, 7])
    assert_array_equal(table.values, [[1.234, 2.5], [np.nan, 4]])
    assert "'cover', 'more'" in table.notes[0]
    assert read(book, sheet="more").names == read(book, sheet="3").names == ("z",)


def test_npy_is_exact(read):
    array = np.random.default_rng(0).normal(size=(20, 3)).astype(np.float32)
    array[0] = np.nan
    assert_array_equal(read(npy(array)).values, array)
    assert read(npy(np.arange(3))).values.tolist() == [[0], [1], [2]]


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode() * 9)))
    monkeypatch.setitem(LIMITS, "bytes", len(CLEAN))
    with pytest.raises(InputError, match="standard input: over the limit"):
        read_table("-")
    assert sys.stdin.buffer.tell() == len(CLEAN) + 1
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    assert_array_equal(read_table("-").values, VALUES)


@pytest.mark.parametrize("unit", ["bytes", "rows", "columns", "cells"])
@pytest.mark.parametrize(
    "content",
    [CLEAN, npy(VALUES), xlsx(one=dict(enumerate(VALUES, 1)))],
    ids=["csv", "npy", "xlsx"],
)
def test_limits(read, monkeypatch, content, unit):
    monkeypatch.setitem(LIMITS, unit, 1)
    with pytest.raises(InputError, match=f"limit of 1 {unit}"):
        read(content)


PIECES = [
    "1",
    "2.5",
    "0,5",
    "x",
    "NA",
    "Total",
    "# ",
    '"',
    ",",
    ";",
    "\t",
    " ",
    "\n",
    "\n",
    "-",
    "e",
]


@settings(deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from([None, 0, 1, 2]))
def test_any_text_gives_a_table_or_one_line(tmp_path_factory, pieces, header):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("".join(pieces))
    try:
        table = read_table(str(path), ReadOptions(header=header))
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert table.values.shape == (len(table.lines), len(set(table.names)))


def test_importing_loads_no_heavy_library():
    code = "import sys, indep16.reading; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "scipy", "llvmlite", "python_calamine"} & set(loaded)


@needs_data
@pytest.mark.parametrize(
    ("name", "by", "shape", "people"),
    [
        ("IIITBh-Big.csv", "subject", (1800, 33), 12),
        ("meu_mobile_keystroke.csv", "Subject", (2856, 71), 56),
        ("parkinsons_updrs.data", "subject#", (5875, 21), 42),
        ("daphnet_S06R02E0.csv", None, (7040, 10), 1),
    ],
)
def test_real_recordings(name, by, shape, people):
    table = read_table(str(DATA / name), by=by)
    assert (table.values.shape, len(table.by_person())) == (shape, people)
    assert np.isfinite(table.values).all()


@needs_data
@pytest.mark.parametrize("by", ["Subject", None])
def test_the_published_workbook_equals_its_csv(by):
    book, text = (
        read_table(str(DATA / f"meu_mobile_keystroke.{kind}"), by=by) for kind in ("xlsx", "csv")
    )
    assert (book.names, book.labels) == (text.names, text.labels)
    assert_array_equal(book.values, text.values)


def outcome(read, content, **options):
    try:
        table = read(content, **options)
    except InputError as error:
        return str(error)
    return table.names, table.values.tobytes(), table.lines.tolist(), table.labels, table.notes


LATE_LINES = ["1,2,3", "", "1,,3", "1,2", "1,2,3,4", "0,1,2", "total,2,3", "1,2,1e999", "1,2,3e"]
LATE_LINES += [f"1,2,{2**60 + 1}", "1,2,1.234", "# 1,2,3", "1,2,3\r4,5,6", " 1 , 2,3 ", "1,2,3 4"]


@pytest.mark.parametrize("header", ["a,b,c", "0,1,2", "a,b", "title\n\na,b,c", "5,6,7"])
@pytest.mark.parametrize("delimiter", ",;\t ")
def test_a_long_file_reads_in_bulk_as_it_does_cell_by_cell(read, monkeypatch, header, delimiter):
    rows = [f"{100 + i},{i % 7 - 300},{i % 13}" for i in range(1500)]
    texts = [
        "\n".join([header, *rows[:at], late, *rows[at:]]).replace(",", delimiter) + end
        for late in LATE_LINES
        for at, end in ((7, "\n"), (298, ""), (900, "\r\n"), (1500, "\n"))
    ]
    in_bulk = [outcome(read, text) for text in texts]
    monkeypatch.setattr("indep16.reading.bulk.head_of", lambda data: b"")
    assert in_bulk == [outcome(read, text) for text in texts]


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray])
@pytest.mark.parametrize("kind", ["<f8", ">f4", "<i2", "?"])
def test_a_long_array_or_its_text_is_read_whole_and_mostly_in_bulk(read, monkeypatch, kind, layout):
    values = layout((3 * np.random.default_rng(1).normal(size=(2000, 3))).round(1).astype(kind))
    text = "\r\n".join(",".join(map(str, row)) for row in values.astype(float).tolist())
    lengths = []
    monkeypatch.setattr(
        "indep16.reading.reader.to_numbers",
        lambda cells, *rest: lengths.append(len(cells)) or to_numbers(cells, *rest),
    )
    for table in read(npy(values)), read(text):
        assert_array_equal(table.values, values)
        assert table.lines.tolist() == list(range(1, 2001))
    assert lengths == 6 * [300]
