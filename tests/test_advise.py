"""Each fault is found in kernels of many shapes, and a clean kernel gets no finding."""

import random

import graph_kernels as graph
import pytest
from conftest import rows, run
from simt import A, B, C, atomic, barrier, load, store, write


@pytest.mark.parametrize(
    ("workload", "finding", "basis"),
    [
        ("strided", "Strided load", "replayed"),
        ("array_of_structs", "Array-of-structures layout", "replayed"),
        ("misaligned_double", "Misaligned load", "replayed"),
        ("transpose_naive", "Strided store", "replayed"),
        ("transpose_conflicts", "Bank conflicts from unpadded rows", "replayed"),
        ("pagerank_push", "Loop imbalance", "replayed"),
        ("local_array", "Indexed local array", "computed"),
    ],
)
def test_the_top_finding_of_a_reference_kernel(h100_traces, workload, finding, basis):
    top = rows("advise", h100_traces[workload])[0]
    assert (top["finding"], top["basis"]) == (finding, basis)


@pytest.mark.parametrize("workload", ["vecadd", "copy_float4", "stencil", "matmul_tiled"])
def test_a_clean_reference_kernel_gets_none(h100_traces, workload):
    assert rows("advise", h100_traces[workload]) == []


def double3(thread):
    yield from (load(0x10 * field, A + 24 * thread + 8 * field, 8) for field in range(3))
    yield store(0x40, B + 8 * thread, 8)


def stored_pairs(thread):
    yield load(0, B + 4 * thread)
    yield from (store(0x10 + 0x10 * field, A + 8 * thread + 4 * field) for field in range(2))


def one_field(thread):
    yield load(0x10, A + 48 * thread + 8)
    yield store(0x20, B + 4 * thread)


def unrolled_row_walk(thread):
    yield from (load(0x10 * (k % 4), A + 4 * (16 * thread + k)) for k in range(16))
    yield store(0x40, B + 4 * thread)


def transpose_in_16x16_blocks(thread):
    x, y = thread % 16, thread // 16
    yield load(0x10, A + 4 * (y * 16 + x))
    yield store(0x20, B + 4 * (x * 32 + y))


def shifted_store(thread):
    yield load(0x10, A + 4 * thread)
    yield store(0x20, B + 4 * thread + 12)


def odd_pitch(thread):
    yield load(0x10, A + 4 * (thread // 16 * 1001 + thread % 16))
    yield store(0x20, B + 4 * thread)


def gather(thread):
    yield load(0x10, A + 4 * thread)
    yield load(0x20, B + 4 * random.Random(thread).randrange(1 << 20))
    yield store(0x30, C + 4 * thread)


def tile_16x16(thread):
    x, y = thread % 16, thread % 128 // 16
    yield load(0x10, A + 4 * thread)
    yield store(0x20, 4 * (y * 16 + x), space="smem")
    yield barrier(0x30)
    yield load(0x40, 4 * (x * 16 + y), space="smem")


def interleaved_reduction(thread):
    t = thread % 128
    yield load(0x10, A + 4 * thread)
    yield store(0x20, 4 * t, space="smem")
    for span in [1, 2, 4, 8, 16, 32, 64]:
        yield barrier(0x30)
        if 2 * span * t < 128:
            yield load(0x40, 8 * span * t, space="smem")
            yield load(0x50, 8 * span * t + 4 * span, space="smem")
            yield store(0x60, 8 * span * t, space="smem")
        yield barrier(0x70)


def shared_lookup(thread):
    draw = random.Random(thread)
    yield load(0x10, A + 4 * thread)
    yield from (load(0x20, 4 * draw.randrange(1024), space="smem") for _ in range(8))


def one_counter(thread):
    for i in range(4):
        yield load(0x10, A + 4 * (thread + 512 * i))
        yield atomic(0x20, B)


def shared_counter(thread):
    yield load(0x10, A + 4 * thread)
    yield atomic(0x20, 0, "smem")


def spills(thread):
    yield load(0x10, A + 4 * thread)
    yield from (store(0x20 + i, 4 * i, space="local") for i in range(4))
    yield from (load(0x30 + i, 4 * i, space="local") for i in range(4))


@pytest.mark.parametrize(
    ("kernel", "finding", "pc"),
    [
        (double3, "Array-of-structures layout", 0),
        (stored_pairs, "Array-of-structures layout", 0x10),
        (one_field, "Strided load", 0x10),
        (unrolled_row_walk, "Strided load", 0),
        (transpose_in_16x16_blocks, "Strided store", 0x20),
        (shifted_store, "Misaligned store", 0x20),
        (odd_pitch, "Misaligned load", 0x10),
        (gather, "Scattered load", 0x20),
        (tile_16x16, "Bank conflicts from unpadded rows", 0x40),
        (interleaved_reduction, "Bank conflicts from unpadded rows", 0x40),
        (shared_lookup, "Bank conflicts", 0x20),
        (one_counter, "Contended atomic", 0x20),
        (shared_counter, "Contended atomic", 0x20),
        (spills, "Local memory", 0x20),
        *[(kernel, "Loop imbalance", 0x100) for kernel in graph.SHAPES],
    ],
)
def test_the_top_finding_names_the_fault_and_its_place(tmp_path, kernel, finding, pc):
    top = rows("advise", write(tmp_path / "t.csv", kernel))[0]
    assert (top["finding"], int(top["pc"], 16)) == (finding, pc)


def grid_stride_with_a_tail(thread):
    for i in range(thread, 1543, 512):
        yield load(0x10, A + 8 * i, 8)
        yield store(0x20, B + 8 * i, 8)


def reversed_copy(thread):
    yield load(0x10, A + 4 * (511 - thread))
    yield store(0x20, B + 4 * thread)


def five_point_stencil(thread):
    for pc, offset in enumerate([0, -1, 1, -128, 128]):
        yield load(pc, A + 4 * (128 + thread + offset))
    yield store(0x20, B + 4 * thread)


def warp_per_row(thread):
    for k in range(thread % 32, 200, 32):
        yield load(0x10, A + 4 * (thread // 32 * 256 + k))
        yield load(0x20, B + 4 * k)
    if thread % 32 == 0:
        yield atomic(0x30, C)


def padded_tile(thread):
    x, y = thread % 32, thread % 128 // 32
    yield load(0x10, A + 4 * thread)
    yield store(0x20, 4 * (y * 33 + x), space="smem")
    yield barrier(0x30)
    yield load(0x40, 4 * (x * 33 + y), space="smem")


def half_the_lanes(thread):
    yield load(0x10, A + 4 * thread)
    if thread % 2:
        yield store(0x20, B + 4 * thread)


def one_lane_loops(thread):
    yield from (load(0x10, A + 4 * (512 * k + thread)) for k in range(16))
    if thread == 0:
        yield from (store(0x20, B + 4 * k) for k in range(2))


@pytest.mark.parametrize(
    "kernel",
    [
        grid_stride_with_a_tail,
        reversed_copy,
        five_point_stencil,
        warp_per_row,
        padded_tile,
        half_the_lanes,
        one_lane_loops,
    ],
)
def test_a_clean_kernel_gets_none(tmp_path, kernel):
    trace = write(tmp_path / "t.csv", kernel)
    assert rows("advise", trace) == []
    assert "(none)" in run("advise", trace).stdout


def test_a_saving_is_that_of_the_cost_model(tmp_path):
    def kernel(thread):
        yield load(0x10, 128 * (thread % 32), space="smem")

    [found] = rows("advise", write(tmp_path / "t.csv", kernel))
    assert float(found["saving"]) == pytest.approx(1 - (1 + 1) / (1 + 32))
    assert "rows of 33 elements of 4 B in place of 32" in found["change"]


def test_findings_sum_a_kernels_launches_and_rank_by_the_whole_trace(tmp_path):
    def ranking(*kernels):
        found = rows("advise", write(tmp_path / "t.csv", *kernels), "--cold")
        return [row["kernel"] for row in found]

    assert ranking(stored_pairs, one_field, reversed_copy) == ["one_field", "stored_pairs"]
    assert ranking(one_field, *[stored_pairs] * 24) == ["stored_pairs", "one_field"]
