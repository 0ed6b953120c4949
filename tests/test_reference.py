"""Real traces give the counts of the hardware and of Accel-Sim, however they are replayed."""

import csv
import os

import pytest
from conftest import rows, run

HARDWARE_COLUMNS = {
    "load_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
    "load_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "store_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum",
    "store_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "atomic_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_red.sum",
    "local_load_requests": "l1tex__t_requests_pipe_lsu_mem_local_op_ld.sum",
}
OUTCOMES = ["hits", "pending_hits", "sector_misses", "line_misses", "bypasses"]


def read_csv(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def test_requests_and_sectors_equal_the_hardware_for_every_launch(shared, h100_traces):
    counted = [row for row in read_csv(shared / "h100/counters.csv") if row["caches"] == "cold"]
    assert len(h100_traces) == 27
    for name, path in h100_traces.items():
        expected = [row for row in counted if row["workload"] == name]
        found = rows("compare", path)
        assert [row["policy"] for row in found[:: len(expected)]] == [
            "lru",
            "ideal",
            "lifo",
            "split",
        ]
        for ours, theirs in zip(found, expected * 4, strict=True):
            for column, counter in HARDWARE_COLUMNS.items():
                assert ours[column] == theirs[counter], (name, ours["launch"], column)
            assert sum(int(ours[f"l1_load_{o}"]) for o in OUTCOMES) == int(ours["load_sectors"])


def test_the_traces_take_at_most_half_the_room_of_xz(shared, h100_traces):
    xz_bytes = sum(path.stat().st_size for path in (shared / "h100/traces").glob("*/*.xz"))
    assert sum(path.stat().st_size for path in h100_traces.values()) <= xz_bytes / 2


def test_l1_load_misses_equal_accel_sims(shared):
    folder = shared / "corpus/accelsim"
    found = rows("analyze", folder / "v3-bfs-sm70", "--gpu", "accelsim-qv100")
    for ours, theirs in zip(found, read_csv(folder / "v3-bfs-sm70.qv100-l1.csv"), strict=True):
        misses = int(theirs["load_sector_miss"]) + int(theirs["load_miss"])
        assert int(ours["l1_load_misses"]) == misses


@pytest.mark.parametrize("name", ["mis_min", "local_array", "iterations", "sweep_32mib"])
@pytest.mark.parametrize("command", ["analyze", "compare --by sm --set l1.size=64K"])
def test_output_depends_on_neither_threads_nor_instruction_set(h100_traces, name, command):
    def output(threads, simd):
        arguments = [*command.split(), h100_traces[name]]
        environment = {**os.environ, "WARPSIGHT_SIMD": simd}
        return run(*arguments, "--format", "csv", "--threads", threads, env=environment).stdout

    expected = output(1, "portable")
    for threads, simd in [(1, ""), (2, "avx2"), (7, "")]:
        assert output(threads, simd) == expected


@pytest.mark.parametrize(
    "name", ["misaligned_double", "pagerank_push", "async_copy", "l2_only_loads"]
)
@pytest.mark.parametrize("gpu, policy", [("h100", "hopper"), ("v100", "lru")])
def test_a_policy_does_not_notice_those_beside_it(h100_traces, name, gpu, policy):
    """Alone, it has a loop of its own and longer windows of the clock."""
    arguments = [h100_traces[name], f"--gpu={gpu}"]
    others = [f"--policy={other}" for other in ("fifo", "lifo", "random", "srrip")]
    among = rows("compare", *arguments, f"--policy={policy}", *others)
    assert [row for row in among if row["policy"] == policy] == rows("analyze", *arguments)


@pytest.mark.parametrize("by", ["kernel", "pc", "line", "array", "sm", "block", "time"])
def test_every_grouping_adds_up_to_the_launches(h100_traces, by):
    def totals(*arguments):
        found = rows("analyze", h100_traces["iterations"], "--cold", *arguments)
        counted = ("_requests", "_sectors", "_hits", "_misses")
        return {c: sum(int(row[c]) for row in found) for c in found[0] if c.endswith(counted)}

    assert totals("--by", by) == totals()


def test_a_chosen_launch_is_replayed_as_in_the_whole_run(h100_traces):
    for start in [[], ["--cold"], ["--keep-l1"]]:
        whole = rows("analyze", h100_traces["iterations"], *start)
        assert rows("analyze", h100_traces["iterations"], "--launch", "3", *start) == [whole[2]]
