"""Slips on the command line that would otherwise lose data without a word."""

import pytest
from conftest import ROOT, run

TRACE = ROOT / "traces/samples/transpose_conflicts.wst"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("option", ["--kernel", "--launch"])
@pytest.mark.parametrize("command", [("analyze", TRACE), ("capture", "-o", "out.wst")])
def test_a_second_selection_does_not_replace_the_first(command, option):
    assert f"give {option} once" in run(*command, option, 1, option, 2, status=2).stderr


@pytest.mark.parametrize("name", ["kept.csv", "kept.wst", "./page.html"])
@pytest.mark.parametrize(
    "command", [("analyze", "-o"), ("dump", "-o"), ("report", "-o", "page.html", "--save")]
)
def test_hdf5_is_not_written_over_another_kind_of_file(tmp_path, command, name):
    (tmp_path / name).write_text("earlier")
    assert "saves HDF5" in run(*command, name, TRACE, status=2).stderr
    assert (tmp_path / name).read_text() == "earlier"
