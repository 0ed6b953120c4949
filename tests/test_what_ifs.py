"""A what-if gives the counts of the kernel that it stands for: measured, or written out."""

import csv

import graph_kernels as graph
import pytest
from conftest import ROOT, rows, run
from simt import A, B, C, barrier, load, store, write

COUNTS = [
    f"{kind}_{unit}" for kind in ["load", "store", "atomic"] for unit in ["requests", "sectors"]
]


def counts(trace, *options, columns=COUNTS):
    [row] = rows("analyze", trace, *options)
    return {column: int(row[column]) for column in columns}


def measured(path, workload, counter):
    with path.open(newline="") as file:
        return next(int(r[counter]) for r in csv.DictReader(file) if r["workload"] == workload)


@pytest.mark.parametrize(
    ("column", "counter"),
    [
        ("atomic_requests", "l1tex__t_requests_pipe_lsu_mem_global_op_red.sum"),
        ("load_sectors", "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"),
    ],
)
def test_flatten_predicts_pagerank_flat(shared, h100_traces, column, counter):
    found = counts(h100_traces["pagerank_push"], "--what-if", "flatten")
    assert found[column] == measured(shared / "h100/counters.csv", "pagerank_flat", counter)


@pytest.mark.parametrize(
    ("what_if", "workload", "column", "counter"),
    [
        ("soa", "array_of_structs", "load_sectors", "t_sectors_pipe_lsu_mem_global"),
        ("align", "misaligned_double", "load_sectors", "t_sectors_pipe_lsu_mem_global"),
        (
            "pad",
            "transpose_conflicts",
            "smem_load_wavefronts",
            "data_pipe_lsu_wavefronts_mem_shared",
        ),
    ],
)
def test_predictions_match_the_changed_kernels(h100_traces, what_if, workload, column, counter):
    found = counts(h100_traces[workload], "--what-if", what_if, columns=[column])
    path = ROOT / "bench/hardware/h100/changed.csv"
    expected = measured(path, what_if, f"l1tex__{counter}_op_ld.sum")
    assert found[column] == pytest.approx(expected, rel=0.02)


def flat_by_hand(vertex):
    first = vertex - vertex % 32
    yield from graph.head(vertex)
    yield from graph.copies(
        0x100, range(graph.ROW[first] + vertex % 32, graph.ROW[first + 32], 32), 1
    )
    yield from graph.tail(vertex)


@pytest.mark.parametrize("kernel", graph.SHAPES)
def test_flatten_gives_the_flat_kernel_however_the_loop_was_unrolled(tmp_path, kernel):
    expected = counts(write(tmp_path / "flat.csv", flat_by_hand))
    assert counts(write(tmp_path / "t.csv", kernel), "--what-if", "flatten") == expected


def test_flatten_takes_the_inner_loop_of_a_grid_stride_loop(tmp_path):
    expected = counts(write(tmp_path / "flat.csv", flat_by_hand))
    trace = write(tmp_path / "t.csv", graph.grid_stride, blocks=1)
    assert counts(trace, "--what-if", "flatten") == expected


@pytest.mark.parametrize(
    ("kernel", "groups"),
    [(graph.loads_hoisted, [range(32)]), (graph.remainder_first, [range(9), range(9, 32)])],
)
def test_flatten_with_hoisted_loads_or_lanes_that_never_rejoin(tmp_path, kernel, groups):
    columns = ["atomic_requests", "atomic_sectors"]
    expected = counts(write(tmp_path / "flat.csv", flat_by_hand), columns=columns)
    trace = write(tmp_path / "t.csv", kernel, groups=groups)
    assert counts(trace, "--what-if", "flatten", columns=columns) == expected


def test_flatten_reports_shares_of_the_original(tmp_path):
    trace = write(tmp_path / "t.csv", graph.rolled)
    [row] = rows("analyze", trace, "--what-if", "flatten", "--table", "what_ifs")
    warps = [graph.DEGREES[first : first + 32] for first in range(0, graph.THREADS, 32)]
    share = sum(-(-sum(warp) // 32) for warp in warps) / sum(map(max, warps))
    assert float(row["iterations_share"]) == pytest.approx(share)
    before, after = counts(trace), counts(write(tmp_path / "flat.csv", flat_by_hand))
    for unit in ["requests", "sectors"]:
        new, old = (sum(n for c, n in side.items() if unit in c) for side in [after, before])
        assert float(row[f"{unit}_share"]) == pytest.approx(new / old)


@pytest.mark.parametrize("group", [512, 128])
@pytest.mark.parametrize("kernel", [graph.rolled, graph.cascade])
def test_regroup_sorts_threads_by_trip_count(tmp_path, kernel, group):
    groups = [graph.DEGREES[first : first + group] for first in range(0, graph.THREADS, group)]
    expected = sum(sum(sorted(degrees, reverse=True)[::32]) for degrees in groups)
    trace = write(tmp_path / "t.csv", kernel)
    assert counts(trace, "--what-if", f"regroup:threads={group}")["atomic_requests"] == expected


@pytest.mark.parametrize("what_if", ["flatten", "regroup"])
@pytest.mark.parametrize("kernel", [graph.cascade, graph.even_inner_loop])
def test_moving_iterations_keeps_every_address(tmp_path, kernel, what_if):
    trace = write(tmp_path / "t.csv", kernel, blocks=10, threads=48)
    options = ["--gpu", "flat", "--policy", "ideal", "--set", "l1.line=16", "--set", "l1.sector=4"]
    [before], [after] = (rows("analyze", trace, *options, *w) for w in [[], ["--what-if", what_if]])
    assert after["l1_load_misses"] == before["l1_load_misses"]
    assert int(after["load_requests"]) < int(before["load_requests"]) / 2


@pytest.mark.parametrize("fields", [[8, 8, 8], [4, 4], [8, 4, 2, 2], [4] * 20, [16, 16]])
def test_soa_gives_each_field_its_own_array(tmp_path, fields):
    offsets = [sum(fields[:i]) for i in range(len(fields))]

    def structures(thread):
        for pc, (offset, width) in enumerate(zip(offsets, fields, strict=True)):
            yield load(pc, A + sum(fields) * thread + offset, width)
        yield store(0x100, A + sum(fields) * thread, fields[0])

    def arrays(thread):
        for pc, width in enumerate(fields):
            yield load(pc, A + (pc << 20) + width * thread, width)
        yield store(0x100, A + fields[0] * thread, fields[0])

    columns = [*COUNTS, "l1_load_misses"]
    expected = counts(write(tmp_path / "arrays.csv", arrays), columns=columns)
    trace = write(tmp_path / "t.csv", structures)
    assert counts(trace, "--what-if", "soa", columns=columns) == expected


@pytest.mark.parametrize(("columns", "pitch"), [(32, 1001), (16, 1001), (8, 37), (32, 1024)])
def test_align_starts_each_row_on_a_sector(tmp_path, columns, pitch):
    def kernel(thread):
        yield load(0, A + 4 * (thread // columns * pitch + thread % columns + 1))

    assert counts(write(tmp_path / "t.csv", kernel), "--what-if", "align")["load_sectors"] == 64


@pytest.mark.parametrize(("columns", "width"), [(32, 4), (64, 4), (128, 4), (32, 8), (32, 16)])
def test_pad_removes_the_conflicts_of_a_column_and_leaves_other_tiles(tmp_path, columns, width):
    def kernel(thread):
        x, y = thread % 32, thread // 32
        for row in range(y, 32, 4):
            yield store(0x10, 1024 + width * (row * columns + x), width, "smem")
        yield store(0x20, 4 * thread, 4, "smem")
        yield barrier(0x30)
        for column in range(y, 32, 4):
            yield load(0x40, 1024 + width * (x * columns + column), width, "smem")

    trace = write(tmp_path / "t.csv", kernel, blocks=1)
    names = ["smem_load_wavefronts", "smem_store_wavefronts"]
    found = counts(trace, "--what-if", "pad", columns=names)
    assert list(found.values()) == [32 * width // 4, 32 * width // 4 + 4]


def test_a_clean_kernel_is_left_as_it_is(tmp_path):
    def kernel(thread):
        for i in range(thread, 5003, 512):
            yield load(0x10, A + 4 * i)
            yield load(0x20, B + 4 * i)
            yield store(0x30, C + 4 * i)

    names = [row["what-if"] for row in rows("list", "what-ifs")]
    assert {"flatten", "regroup", "soa", "align", "pad"} <= set(names)
    options = [word for name in names for word in ["--what-if", name]]
    found = rows("compare", write(tmp_path / "t.csv", kernel), "--policy", "lru", *options)
    assert [row.pop("what_if") for row in found] == ["", *names]
    assert all(row == found[0] for row in found)


def test_a_what_if_states_its_assumptions_and_leaves_no_file(tmp_path):
    trace = write(tmp_path / "t.csv", graph.rolled)
    done = run("analyze", trace, "--what-if", "flatten", env={"TMPDIR": str(tmp_path)})
    assert "flatten: iterations are taken to be independent" in done.stdout
    assert list(tmp_path.iterdir()) == [trace]
    assert "did you mean 'flatten'" in run("analyze", trace, "--what-if", "flaten", status=2).stderr
