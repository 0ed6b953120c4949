"""The manual's links and paths lead somewhere."""

import re

import pytest
from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FOLDERS = "analyzer|base|bench|cli|examples|include|plots|policies|tests|tracer|traces"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_exist(page):
    text = page.read_text()
    links = [page.parent / target for target in re.findall(r"\]\(([\w./-]+)[#)]", text)]
    paths = [ROOT / path for path in re.findall(rf"`((?:{FOLDERS})/[a-z0-9_./]*)`", text)]
    assert [path for path in links + paths if not path.exists()] == []
