"""The manual's examples. Its programs for a board are run in tests/pico."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

from indep16 import sklearn
from indep16.api import checking, people, screening
from indep16_device import checker
from indep16_device.screening import screen

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


@pytest.fixture
def beside_examples(cli, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    return lambda line: cli(*shlex.split(line)).out


@pytest.mark.parametrize("module", [checking, people, screening, sklearn, checker, screen])
def test_docstrings(module):
    failed, attempted = doctest.testmod(module)
    assert failed == 0 < attempted


@pytest.mark.parametrize("page", ["docs/python.md", "docs/enrolling.md"])
def test_the_python_examples(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    failed, attempted = doctest.testfile(str(ROOT / page), False, encoding="utf-8")
    assert failed == 0 < attempted


def test_the_readme_shows_real_results(beside_examples):
    shown = dict(re.findall(r"\$ indep16 (.*?)\n(.*?)```", text("README.md"), re.DOTALL))
    assert len(shown) == 2
    assert {line: beside_examples(line) for line in shown} == shown


@pytest.mark.parametrize(
    "line",
    re.findall(r"(?m)^indep16 (.*)", text("docs/command-line.md") + text("docs/enrolling.md")),
)
def test_each_command_on_the_command_line_page(beside_examples, line):
    assert "oard virtual" in beside_examples(line)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text(page)):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", text(path))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
