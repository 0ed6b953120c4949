"""`divergence` against hand calculation, a plain model and the H100's counters."""

import csv
import random
from collections import Counter

import graph_kernels as graph
import pytest
from conftest import ROOT, rows, run
from simt import A, B, atomic, load, requests, store, write


def by_pc(path, *options):
    return {int(r["pc"], 16): r for r in rows("divergence", path, "--by", "pc", *options)}


def counted(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


# The offset of a lane, its width, and the pattern, sectors, ideal sectors and bytes of the warp.
PATTERNS = [
    (lambda i: 0, 4, "broadcast", 1, 1, 4),
    (lambda i: 1, 1, "broadcast", 1, 1, 1),
    (lambda i: 4 * i, 4, "contiguous", 4, 4, 128),
    (lambda i: i, 1, "contiguous", 1, 1, 32),
    (lambda i: 16 * i, 16, "contiguous", 16, 16, 512),
    (lambda i: 124 - 4 * i, 4, "contiguous", 4, 4, 128),
    (lambda i: 4 * (i * 7 % 32), 4, "contiguous", 4, 4, 128),
    (lambda i: 4 * (i // 2), 4, "contiguous", 2, 2, 64),
    (lambda i: 4096 * (i // 16) + 4 * (i % 16), 4, "contiguous", 4, 4, 128),
    (lambda i: 4096 * (i // 24) + 4 * (i % 24), 4, "contiguous", 4, 4, 128),
    (lambda i: 4096 * (i // 16), 4, "broadcast", 2, 2, 8),
    (lambda i: 4 * i + 4, 4, "misaligned", 5, 4, 128),
    (lambda i: 8 * i + 24, 8, "misaligned", 9, 8, 256),
    (lambda i: 4100 * (i // 16) + 4 * (i % 16), 4, "misaligned", 5, 4, 128),
    (lambda i: 8 * i, 4, "strided, 8 B", 8, 4, 128),
    (lambda i: 24 * i, 8, "strided, 24 B", 24, 8, 256),
    (lambda i: 4096 - 128 * i, 4, "strided, 128 B", 32, 4, 128),
    (lambda i: 4096 * (i % 16) + 4 * (i // 16), 4, "strided, 4096 B", 16, 4, 128),
    (lambda i: 512 * (i // 2) + 4 * (i % 2), 4, "strided, 512 B", 16, 4, 128),
    (lambda i: 64 * ((i + 5) % 32), 4, "strided, 64 B", 32, 4, 128),
    (lambda i: 32 * i * i, 4, "scattered", 32, 4, 128),
]


def test_patterns_and_their_costs(tmp_path):
    def kernel(lane):
        for pc, (offset, width, *_) in enumerate(PATTERNS):
            yield load(pc, A + offset(lane), width)

    found = by_pc(write(tmp_path / "t.csv", kernel, blocks=1, threads=32))
    for pc, (_, _, *expected) in enumerate(PATTERNS):
        got = [found[pc][c] for c in ["pattern", "sectors", "ideal_sectors", "bytes_used"]]
        assert got == list(map(str, expected)), pc


def test_the_sector_histogram_equals_a_plain_count(tmp_path):
    def kernel(thread):
        draw = random.Random(thread)
        for pc, access in enumerate([load, store, load]):
            if draw.random() < 0.7:
                yield access(16 * pc, A + 8 * draw.randrange(40 << pc), 8)
        yield atomic(0x80, B + 4 * draw.randrange(64))
        yield load(0x90, 4 * (thread % 7), space="local")
        yield load(0xA0, 8 * thread, space="smem")

    trace = write(tmp_path / "t.csv", kernel, kernel, threads=80)
    for table, column, size in [("sectors", "sectors", 32), ("request_lines", "lines", 128)]:
        plain = Counter(
            (op.pc, len({address // size for address in addresses.values()}))
            for _, _, op, addresses in requests(kernel, 4, 80, [range(32)])
            if op.space == "global"
        )
        expected = [f"launch,pc,{column},requests"] + [
            f"{launch},{pc:#x},{units},{count}"
            for launch in [1, 2]
            for (pc, units), count in sorted(plain.items())
        ]
        assert (
            run("divergence", trace, "--table", table, "--format", "csv").stdout.split() == expected
        )


def test_requests_hit_fully_partly_or_not_at_all(tmp_path):
    def kernel(lane):
        for pc, start in enumerate([0, 0, 64, 1024]):
            yield load(pc, A + start + 4 * lane)

    [row] = rows("divergence", write(tmp_path / "t.csv", kernel, blocks=1, threads=32))
    shares = [float(row[f"{what}_share"]) for what in ["full_hit", "partial_hit", "full_miss"]]
    assert shares == [0.25, 0.25, 0.5]


def test_work_imbalance_between_warps_and_blocks(tmp_path):
    def kernel(thread):
        yield from (load(0, A + 4 * thread) for _ in range([6, 2, 1, 1][thread // 32]))

    [row] = rows("divergence", write(tmp_path / "t.csv", kernel, blocks=2, threads=64))
    assert float(row["warp_balance"]) == pytest.approx(10 / (12 + 2))
    assert float(row["block_balance"]) == pytest.approx(10 / 16)
    assert float(row["loop_balance"]) == 1


@pytest.mark.parametrize("kernel", [*graph.SHAPES, graph.loads_hoisted])
def test_an_unrolled_loop_is_one_loop(tmp_path, kernel):
    [loop] = rows("divergence", write(tmp_path / "t.csv", kernel), "--table", "loops")
    warps = [graph.DEGREES[first : first + 32] for first in range(0, graph.THREADS, 32)]
    assert int(loop["iterations"]) == sum(map(max, warps))
    assert int(loop["trips"]) == sum(graph.DEGREES)
    assert int(loop["longest_trip"]) == max(graph.DEGREES)


def test_branches_that_run_out_of_order_are_no_loop(tmp_path):
    def kernel(thread):
        yield load(0x10 if thread % 32 >= 16 else 0x20, A + 4 * thread)
        yield store(0x30, B + 4 * thread)

    trace = write(tmp_path / "t.csv", kernel, groups=[range(16), range(16, 32)])
    assert rows("divergence", trace, "--table", "loops") == []


def test_contended_atomics(tmp_path):
    def kernel(thread):
        yield atomic(0, A)
        yield atomic(1, B + 4 * thread)
        yield atomic(2, 4 * (thread % 4), "smem", "ATOMS.ADD")
        yield atomic(3, 4 * (thread % 4), "smem", "ATOMS.POPC.INC.32")

    found = by_pc(write(tmp_path / "t.csv", kernel))
    assert [int(found[pc]["colliding_lanes"]) for pc in range(3)] == [16 * 31, 0, 16 * 28]
    assert int(found[0]["busiest_address_lanes"]) == 512
    assert int(found[1]["busiest_address_lanes"]) <= 4
    assert [int(found[pc]["smem_wavefronts"]) for pc in [2, 3]] == [16 * 8, 16]


# As in bench/hardware/workloads/changed.cu.
WIDE_PATTERNS = {
    "contiguous": lambda i: i,
    "broadcast": lambda i: 0,
    "pairs": lambda i: i // 2,
    "alternate_pairs": lambda i: i // 4 * 2 + i % 2,
    "quads": lambda i: i // 4,
    "halves_repeat": lambda i: i % 16,
    "quarters_repeat": lambda i: i % 8,
    "one_per_half": lambda i: i // 16,
    "stride_2": lambda i: i * 2,
    "stride_3": lambda i: i * 3,
    "stride_16": lambda i: i * 16,
    "pairs_stride_16": lambda i: i // 2 * 16,
}


def test_wide_shared_memory_accesses_equal_the_h100(tmp_path):
    cases = [
        (f"smem{width}_{name}", width, element, access, suffix)
        for name, element in WIDE_PATTERNS.items()
        for width in [8, 16]
        for access, suffix in [(load, "ld"), (store, "st")]
    ]

    def kernel(lane):
        for pc, (_, width, element, access, _) in enumerate(cases):
            yield access(pc, width * element(lane), width, "smem")

    found = by_pc(write(tmp_path / "t.csv", kernel, blocks=1, threads=32))
    measured = {row["workload"]: row for row in counted(ROOT / "bench/hardware/h100/changed.csv")}
    for pc, (name, _, _, _, op) in enumerate(cases):
        for ours, theirs in [
            ("smem_wavefronts", f"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_{op}.sum"),
            ("bank_conflicts", f"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_{op}.sum"),
        ]:
            assert found[pc][ours] == measured[name][theirs], (name, theirs)


@pytest.mark.parametrize(
    ("workload", "column", "counter"),
    [
        ("transpose_conflicts", "smem_wavefronts", "l1tex__data_pipe_lsu_wavefronts_mem_shared"),
        ("matmul_tiled", "smem_wavefronts", "l1tex__data_pipe_lsu_wavefronts_mem_shared"),
        ("local_array", "local_sectors", "l1tex__t_sectors_pipe_lsu_mem_local"),
    ],
)
def test_wavefronts_and_local_sectors_match_the_h100(
    shared, h100_traces, workload, column, counter
):
    [measured] = [r for r in counted(shared / "h100/counters.csv") if r["workload"] == workload]
    [row] = rows("divergence", h100_traces[workload])
    expected = sum(int(measured[f"{counter}_op_{op}.sum"]) for op in ["ld", "st"])
    assert int(row[column]) == pytest.approx(expected, rel=0.01)


def test_every_grouping_adds_up_to_the_launches(tmp_path):
    trace = write(tmp_path / "t.csv", graph.rolled, graph.cascade, graph.rolled)
    expected = sum(
        int(row[f"{kind}_sectors"])
        for row in rows("analyze", trace)
        for kind in ["load", "store", "atomic"]
    )
    for by in ["launch", "kernel", "pc", "line", "array"]:
        assert sum(int(row["sectors"]) for row in rows("divergence", trace, "--by", by)) == expected


def test_threads_do_not_change_any_result(h100_traces):
    for command in [["divergence"], ["advise"], ["analyze", "--what-if", "regroup"]]:
        one, three = (
            run(*command, h100_traces["iterations"], "--format", "json", "--threads", n).stdout
            for n in [1, 3]
        )
        assert one == three
