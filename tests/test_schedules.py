"""What the schedulers gain on real traces, and the options and notes that go with them."""

import pytest
from conftest import ROOT, rows, run
from requests_csv import request, write

SAMPLES = ROOT / "traces/samples"
PAVER = ["paver-mst", "paver-kway", "paver-recursive"]


def schedules(*names):
    return [f"--schedule={name}" for name in names]


def test_reverse_saves_the_dram_reads_that_it_saved_on_an_h100():
    def reads(schedule):
        found = rows(
            "analyze", SAMPLES / "revisit_forward.wst", "--launch=2-3", *schedules(schedule)
        )
        return sum(int(row["dram_read_sectors"]) for row in found)

    assert 1 - reads("reverse") / reads("round-robin") == pytest.approx(0.446, abs=0.05)


@pytest.mark.parametrize("name", ["stencil", "matmul_naive"])
def test_paver_lowers_the_l1_miss_rate(h100_traces, name):
    policies = ["--policy=hopper", "--policy=lru"]
    found = rows("compare", h100_traces[name], *policies, *schedules("round-robin", *PAVER))
    rates = {(row["policy"], row["schedule"]): float(row["l1_load_miss_rate"]) for row in found}
    for policy in ("hopper", "lru"):
        assert max(rates[policy, schedule] for schedule in PAVER) < rates[policy, "round-robin"]


def test_schedules_lie_side_by_side_in_100_columns():
    options = ["--policy=lru", *schedules("round-robin", "aligned-reverse", *PAVER)]
    text = run("compare", SAMPLES / "iterations.wst", *options).stdout
    assert max(map(len, text.splitlines())) <= 100
    for words in ("miss rate", "DRAM", "cycles", "balance", *PAVER):
        assert words in text


@pytest.mark.parametrize(
    ("name", "schedule", "warns"),
    [
        ("pagerank_push", "bcs", True),
        ("pagerank_push", "round-robin", False),
        ("mis_min", "bcs", False),
    ],
)
def test_a_note_says_when_addresses_may_depend_on_the_schedule(name, schedule, warns):
    notes = run("analyze", SAMPLES / f"{name}.wst", *schedules(schedule), "--format=csv").stderr
    assert ("may depend on its schedule" in " ".join(notes.split())) == warns


@pytest.mark.parametrize(
    ("options", "misses"),
    [([], "16"), (["--max-blocks=2"], "8"), (["--warp-order=greedy-then-oldest"], "8")],
)
def test_fewer_warps_at_once_stop_thrashing(tmp_path, options, misses):
    """Four blocks each load their two lines twice, in a cache of four lines."""
    requests = [request(b, [(2 * b + i % 2) * 128]) for b in range(4) for i in range(4)]
    cache = ["--gpu=flat", "--set=l1.size=512", "--set=l1.ways=4"]
    found = rows("analyze", write(tmp_path / "t.csv", requests), *cache, *options)
    assert found[0]["l1_load_misses"] == misses
