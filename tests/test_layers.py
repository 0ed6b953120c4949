"""Each folder includes only from those that docs/architecture.md lists before it."""

import re

import pytest
from conftest import ROOT

PAGE = (ROOT / "docs/architecture.md").read_text()
TOP = re.findall(r"^\| `(\w+)/` \|", PAGE, re.MULTILINE)
ANALYZER = re.findall(r"`(\w+)`", PAGE.split("Within `analyzer/`")[1].split("\n\n")[0])


def sources(folder):
    return [path for path in folder.rglob("*") if path.suffix in (".c", ".h", ".cu", ".cuh")]


def test_every_folder_of_the_analyzer_has_a_place():
    folders = [path.name for path in (ROOT / "analyzer").iterdir() if sources(path)]
    assert sorted(folders) == sorted(ANALYZER)


@pytest.mark.parametrize(("parent", "order"), [("", TOP), ("analyzer/", ANALYZER)])
def test_includes_lead_one_way(parent, order):
    uses = [
        (path, folder, used)
        for folder in order
        for path in sources(ROOT / parent / folder)
        for used in re.findall(rf'#include "{parent}(\w+)/', path.read_text())
        if used in order
    ]
    assert uses
    assert [use for use in uses if order.index(use[2]) > order.index(use[1])] == []
