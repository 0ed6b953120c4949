"""Captures real programs. Run by `make gpu-test`; skipped without a GPU."""

import csv
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT, rows, run

BUILD = Path(PROGRAM).parent
PROGRAMS, INSTRUCTIONS, LINKED = (
    BUILD / "tests/gpu" / name for name in ("programs", "instructions", "linked")
)
pytestmark = pytest.mark.skipif(
    not (Path("/dev/nvidiactl").exists() and PROGRAMS.exists()),
    reason="needs a GPU and `make gpu-test`",
)

with open(ROOT / "bench/hardware/h100/reference.csv") as file:
    COUNTERS = [row for row in csv.DictReader(file) if row["caches"] == "cold"]


@pytest.fixture
def capture(tmp_path):
    def capture(*command, options=(), status=0):
        trace = tmp_path / "run.wst"
        done = run("capture", "-o", trace, *options, "--", *command, status=status, timeout=120)
        capture.output, capture.messages = done.stdout, done.stderr
        return trace

    return capture


@pytest.fixture(scope="module")
def hopper():
    query = ["nvidia-smi", "--id=0", "--query-gpu=compute_cap", "--format=csv,noheader"]
    if subprocess.check_output(query, text=True).strip() != "9.0":
        pytest.skip("needs a Hopper GPU")


def columns(table, *names):
    return [tuple(int(r[n]) if r[n].isdigit() else r[n] for n in names) for r in table]


def launches(trace):
    """Each launch's kernel and blocks. The programs store once per one-warp block."""
    listed = columns(rows("info", trace), "kernel", "blocks")
    stores = columns(rows("analyze", trace), "kernel", "store_requests")
    assert listed == stores
    return listed


def copies(*blocks):
    return [("copy", count) for count in blocks]


@pytest.mark.parametrize("workload", dict.fromkeys(row["workload"] for row in COUNTERS))
def test_requests_and_sectors_equal_the_hardware_counters(capture, hopper, workload):
    trace = capture(BUILD / "hardware/workloads/reference", workload)
    counter = "l1tex__t_{}_pipe_lsu_mem_global_op_{}.sum".format
    pairs = {
        f"{kind}_{unit}": counter(unit, short)
        for kind, short in (("load", "ld"), ("store", "st"))
        for unit in ("requests", "sectors")
    }
    expected = columns([row for row in COUNTERS if row["workload"] == workload], *pairs.values())
    assert columns(rows("analyze", trace), *pairs) == expected


@pytest.mark.parametrize("wrapper", [[], ["sh", "-c", '"$0" "$@"; true']])
def test_pytorch_training_step(capture, wrapper):
    pytest.importorskip("torch")
    trace = capture(*wrapper, sys.executable, ROOT / "tests/gpu/training_step.py")
    assert capture.output.startswith("loss ")
    assert "Left out" not in capture.messages
    kernels = rows("analyze", trace, "--by", "kernel")
    assert any("multi_tensor_apply" in k["kernel"] and int(k["store_sectors"]) for k in kernels)


def test_choosing_among_pytorch_kernels(capture):
    pytest.importorskip("torch")
    step = [sys.executable, ROOT / "tests/gpu/training_step.py"]
    trace = capture(*step, options=["--kernel", "layer_norm|nvjet|gemm", "--launch", "2-9"])
    assert len(rows("info", trace)) == 8
    assert "missing" not in capture.messages


def test_a_context_without_kernels(capture):
    assert not capture(PROGRAMS, "no_kernel").exists()
    assert "no kernel ran" in capture.messages


def test_output_and_status_are_the_programs(capture):
    assert launches(capture(PROGRAMS, "status", status=7)) == copies(1)
    assert capture.output == "out\n"


@pytest.mark.parametrize(
    ("case", "options", "expected"),
    [
        ("no_synchronize", [], [("late_store", 1)]),
        ("reset", [], [("late_store", 1), ("copy", 2)]),
        ("refused_launch", [], copies(2)),
        ("graph", [], [("copy", 2), ("fill", 3), ("copy", 5)] * 2),
        ("graph", ["--kernel", "copy", "--launch", "2-3"], copies(5, 2)),
        ("streams", ["--kernel", "copy", "--launch", "2,5"], copies(2, 5)),
        ("streams", ["--kernel", "fill"], [("fill", blocks) for blocks in range(1, 7)]),
        ("profiler", [], copies(1, 2, 3)),
        ("profiler", ["--profiler-api"], copies(2)),
    ],
)
def test_launches_in_order(capture, case, options, expected):
    assert launches(capture(PROGRAMS, case, options=options)) == expected


@pytest.mark.parametrize(
    ("case", "options", "expected"),
    [
        ("threads", [], copies(1, 2, 3, 4) * 25),
        ("threads", ["--kernel", "copy"], copies(1, 2, 3, 4) * 25),
        ("branching_graph", [], copies(1, 2, 3, 4, 5) * 10),
    ],
)
def test_launches_in_any_order(capture, case, options, expected):
    assert sorted(launches(capture(PROGRAMS, case, options=options))) == sorted(expected)


@pytest.mark.parametrize("case", ["contexts", "children"])
def test_each_context_is_kept_apart(capture, case):
    trace = capture(PROGRAMS, case)
    assert sorted(launches(trace)) == copies(1, 2)
    assert len({row["context"] for row in rows("info", trace)}) == 2


def test_graph_kernels_keep_their_shared_memory_and_arguments(capture):
    sizes = columns(rows("info", capture(PROGRAMS, "graph")), "smem_bytes")
    assert sizes == [(0,), (512,), (0,)] * 2
    trace = capture(PROGRAMS, "branching_graph", options=["--launch", 1])
    assert {row["array"] for row in rows("analyze", trace, "--by", "array")} == {"from", "to"}


@pytest.mark.parametrize("options", [[], ["--kernel", "wait_for"]])
def test_a_kernel_may_wait_for_another_stream(capture, options):
    kernels = columns(rows("info", capture(PROGRAMS, "waiter", options=options)), "kernel")
    assert kernels == [("wait_for",), ("fill",)][: 1 if options else 2]


def test_a_fault_keeps_the_launches_before_it(capture):
    assert launches(capture(PROGRAMS, "fault", status=3)) == copies(2)
    assert "did not finish, starting with fill" in capture.messages


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_finished_launches_survive_a_signal(tmp_path, number):
    command = [PROGRAM, "capture", "-o", tmp_path / "cut.wst", "--", PROGRAMS, "endless"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as process:
        assert process.stdout.readline() == b"running\n"
        os.killpg(process.pid, number)
    recover = [PROGRAM, "check", "--recover", tmp_path / "cut.wst", "-o", tmp_path / "whole.wst"]
    subprocess.run(recover, check=False)
    assert launches(tmp_path / "whole.wst") == copies(2, 3)


def test_the_size_limit_keeps_whole_launches(capture):
    trace = capture(PROGRAMS, "large", options=["--max-size", "8M"])
    assert capture.output == "done\n"
    assert trace.stat().st_size <= 8 << 20
    assert {row["records"] for row in rows("info", trace)} == {str(128 * 8 * 16)}


@pytest.mark.skipif(os.geteuid() != 0, reason="every other test has run as an ordinary user")
def test_an_ordinary_user():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        trace = Path(folder) / "run.wst"
        run("capture", "-o", trace, "--", PROGRAMS, "profiler", user=65534, group=65534)
        assert launches(trace) == copies(1, 2, 3)


def source_line(path, comment):
    lines = (ROOT / "tests/gpu" / path).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(comment))


def test_an_unrolled_loop_by_pc_line_and_array(capture):
    trace = capture(INSTRUCTIONS, "unrolled")
    loop = source_line("instructions.cu", "four loads")
    report = ["analyze", trace, "--kernel", "unrolled", "--by"]
    pcs = columns(rows(*report, "pc"), "line", "opcode", "load_requests")
    assert pcs.count((loop, "LDG.E.CONSTANT", 1)) == 4
    lines = columns(rows(*report, "line"), "line", "load_requests", "l1_load_bypasses")
    assert sorted(lines) == [(loop, 4, 0), (loop + 1, 1, 4)]
    arrays = columns(rows("analyze", trace, "--by", "array"), "array", "load_sectors")
    assert dict(arrays) == {"terms": 16, "lookup": 4, "sums": 0, "pair.8": 4, "pair.16": 0}


def accesses(trace, *options):
    """Each distinct record's kind, space, width and lane mask."""
    return set(columns(rows("dump", trace, *options), "kind", "space", "width", "mask"))


def test_every_space_and_kind(capture):
    trace = capture(INSTRUCTIONS, "spaces")
    whole = [("load", "local"), ("store", "local"), ("load", "smem"), ("store", "smem")]
    whole += [("atomic", "smem"), ("atomic", "global")]
    seen = accesses(trace, "--launch", 1)
    assert {a for a in seen if a[0] != "barrier"} == {(*a, 4, "0xffffffff") for a in whole} | {
        ("store", "global", 4, "0xaaaaaaaa"),
        ("store", "smem", 4, "0x55555555"),
    }
    assert any(kind == "barrier" for kind, *_ in seen)
    assert rows("info", trace)[0]["smem_bytes"] == str(256 + 128)


def test_async_copies_and_matrix_loads(capture, hopper):
    totals = rows("analyze", capture(INSTRUCTIONS, "spaces"), "--launch", 2)
    assert columns(totals, "load_sectors", "smem_load_wavefronts") == [(16 * 16 // 32, 2)]


def test_bulk_copies(capture, hopper):
    totals = rows("analyze", capture(INSTRUCTIONS, "bulk"))
    assert columns(totals, "load_sectors", "store_sectors", "atomic_sectors") == [(64, 32, 16)]


def test_tensor_loads_are_captured_or_noted(capture, hopper):
    trace = capture(INSTRUCTIONS, "tensor")
    notes = " ".join(run("analyze", trace).stdout.split())
    assert "Tensor stores and reductions (TMA) were not captured" in notes
    expected = 0 if "Tensor loads (TMA) were not captured" in notes else 32 * 8 * 2 * 4 // 32
    assert columns(rows("analyze", trace), "load_sectors") == [(expected,)]


@pytest.mark.parametrize(
    ("program", "case", "note"),
    [(INSTRUCTIONS, "texture", "Texture and surface"), (LINKED, "nested", "from the device")],
)
def test_what_is_not_captured_is_noted(capture, program, case, note):
    assert note in " ".join(run("analyze", capture(program, case)).stdout.split())


def test_a_separately_linked_callee_has_its_line(capture):
    lines = columns(
        rows("analyze", capture(LINKED, "callee"), "--by", "line"), "line", "load_sectors"
    )
    assert (source_line("linked.cu", "in the callee"), 4) in lines


def test_allocations_and_copies(capture):
    events = rows("info", capture(INSTRUCTIONS, "copies"), "--table", "events")
    assert columns([e for e in events if not e["name"]], "event", "bytes") == [
        ("allocate", 4096),
        ("fill", 4096),
        ("copy_to_device", 1024),
        *[("copy_to_device", 64)] * 3,
        *[("fill", 128)] * 2,
        ("copy_on_device", 256),
        ("allocate", 128),
        ("copy_to_host", 128),
        ("free", 128),
        ("free", 4096),
    ]


# On the path 1 - 2 - 3 - 4, worked out by hand. Its edges weigh 2, 4 and 6 in sssp.
@pytest.mark.parametrize(
    ("example", "answer"),
    [
        ("bfs", "4 levels"),
        ("sssp", "farthest distance 12"),
        ("mis", "2 members"),
        ("spmv", "first element 0.3125"),
        ("pagerank", "highest rank 0.33"),
        ("embedding_bag", "first gradient 2"),
        ("colouring", "2 colours"),
    ],
)
def test_examples_on_a_graph_file(capture, tmp_path, example, answer):
    (tmp_path / "path.graph").write_text("4 3\n2\n1 3\n2 4\n3\n")
    trace = capture(BUILD / "examples/cuda" / example, tmp_path / "path.graph")
    assert capture.output == answer + "\n"
    assert len(rows("info", trace)) > 1
