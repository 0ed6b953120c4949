"""A user's own policy, and how `bound` appears in results."""

import os
import subprocess

import pytest
from conftest import ROOT, rows, run
from requests_csv import request, write

ONE_SET = ["--gpu=flat", "--set=l1.size=256", "--set=l1.ways=2"]


def test_the_example_policy_builds_and_keeps_a_line_through_divergent_loads(tmp_path):
    build = [os.environ.get("CC", "cc"), "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    sources = [f"-I{ROOT}/include", ROOT / "examples/policy.c"]
    subprocess.run([*build, *sources, "-o", tmp_path / "wary.so"], check=True)
    loads = [[0], [0], [128, 256, 384], [0], [512, 640, 768], [0]]
    trace = write(tmp_path / "t.csv", [request(0, addresses) for addresses in loads])
    policies = ["--policy=wary.so", "--policy=./wary.so:lines=2"]
    found = rows("compare", trace, *ONE_SET, *policies, cwd=tmp_path)
    assert [row["l1_load_hits"] for row in found] == ["1", "3"]
    refused = run("analyze", trace, "--policy=wary.so:lines=33", cwd=tmp_path, status=2)
    assert "lines" in refused.stderr


@pytest.fixture
def thrash(tmp_path):
    """A B C A B C in two ways: MIN misses the first three, and the second B."""
    return write(tmp_path / "t.csv", [request(0, [i % 3 * 128]) for i in range(6)])


def test_bound_fills_only_the_misses(thrash):
    row = rows("compare", thrash, *ONE_SET, "--policy=bound")[0]
    assert (row["load_sectors"], row["l1_load_misses"]) == ("6", "4")
    assert float(row["l1_load_miss_rate"]) == pytest.approx(4 / 6)
    assert float(row["gap_closed"]) == pytest.approx(2 / 3)
    for name in ("l1_load_hits", "l1_load_line_misses", "dram_read_sectors", "est_cycles"):
        assert row[name] == ""


@pytest.mark.parametrize("by", ["kernel", "pc", "sm", "block", "time"])
def test_the_rows_of_bound_add_up(by):
    options = ["analyze", ROOT / "traces/samples/iterations.wst", "--policy=bound"]
    options += ["--set=l1.size=8K", "--launch=1-2"]
    totals = [
        sum(int(r["l1_load_misses"]) for r in rows(*options, "--by", b)) for b in (by, "launch")
    ]
    assert totals[0] == totals[1]


@pytest.mark.parametrize(
    "arguments", [["analyze", "--l2-policy=bound", "--gpu=h100"], ["locality", "--policy=bound"]]
)
def test_bound_is_refused_where_a_cache_is_needed(thrash, arguments):
    assert "belady" in run(*arguments, thrash, status=2).stderr
