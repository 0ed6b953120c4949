"""`capture` from the socket to the file, with a simulated program in place of a GPU."""

import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM, rows, run

SIMULATED = Path(PROGRAM).parent / "tests/capture/simulated_program"
SOURCE = """\
// A kernel
__global__ void add(const float *__restrict__ terms, int count,
                    float *sums) {
    float sum = __ldcg(&terms[count]);
    sums[0] = sum;
}
"""
LISTING = """\
	.section	.text.add,"ax",@progbits
	//## File "{source}", line 2
        /*0000*/                   LDC R1, c[0x0][0x28] ;
	//## File "/opt/cuda-13.0/include/intrinsics.hpp", line 134 inlined at "{source}", line 4
	//## File "{source}", line 4
        /*0020*/              @!P0 LDG.E.STRONG.GPU R0, desc[UR4][R4.64] ;
	//## File "{source}", line 5
        /*0040*/                   STG.E desc[UR4][R2.64], R0 ;
	.section	.text.sample,"ax",@progbits
        /*0010*/                   TEX.LL RZ, R2, R2, R4, UR4, 0x0, 2D, 0x1 ;
        /*0020*/                   LDG.E R0, desc[UR4][R4.64] ;
        /*0040*/                   STG.E desc[UR4][R2.64], R0 ;
"""


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """An empty library for the tracer, an object file for a cubin, and a script for nvdisasm."""
    folder = tmp_path_factory.mktemp("tracer") / "with space"
    folder.mkdir()
    (folder / "add.cu").write_text(SOURCE)
    (folder / "listing").write_text(LISTING.format(source=folder / "add.cu"))
    (folder / "nvdisasm").write_text('#!/bin/sh\ncat "$(dirname "$0")/listing"\n')
    (folder / "nvdisasm").chmod(0o755)
    (folder / "empty.c").write_text("int nothing(void) { return 0; }\n")
    subprocess.run(["cc", "-g", "-shared", "empty.c", "-o", "empty.so"], cwd=folder, check=True)
    library = str(folder / "empty.so")
    asan = "verify_asan_link_order=0"
    return os.environ | {"WARPSIGHT_TRACER": library, "CUBIN": library, "ASAN_OPTIONS": asan}


@pytest.fixture
def trace(tmp_path):
    return tmp_path / "run.wst"


@pytest.fixture
def capture(environment, trace):
    def capture(steps, *options, **settings):
        command = [SIMULATED, *steps.split()] if isinstance(steps, str) else steps
        return run("capture", "-o", trace, *options, "--", *command, env=environment, **settings)

    return capture


def launches(trace):
    return [(row["kernel"], int(row["records"])) for row in rows("info", trace)]


def recovered(trace):
    whole = trace.with_name("whole.wst")
    subprocess.run([PROGRAM, "check", "--recover", trace, "-o", whole], check=False)
    return launches(whole)


def test_records_keep_their_order_over_many_laps_of_the_rings(capture, trace):
    blocks, turns = 9, 40_000
    capture(f"launch add {blocks} {turns} scatter add 40 500")
    assert launches(trace) == [("add", blocks * (turns + 1)), ("add", 40 * 501)]
    loads = rows("dump", trace, "--launch", 1, "--block", 7, "--pc", "0x20")
    expected = [0x10000000 + (turn * blocks + 7) * 128 for turn in range(turns)]
    assert [int(row["address"], 16) for row in loads] == expected
    assert {row["sm"] for row in loads} == {"7"}
    run("check", trace)


def test_sites_get_their_lines_and_hints_and_arrays_their_names(capture, trace):
    capture("launch add 2 3")
    by_line = rows("analyze", trace, "--by", "line")
    counts = {(r["line"], r["l1_load_bypasses"], r["store_sectors"]) for r in by_line}
    assert counts == {("4", "24", "0"), ("5", "0", "8")}
    by_array = rows("analyze", trace, "--by", "array")
    assert {(r["array"], r["load_sectors"]) for r in by_array} == {("terms", "24"), ("sums", "0")}
    assert rows("info", trace)[0]["smem_bytes"] == "512"
    assert rows("info", trace, "--table", "summary")[0]["source_files"] == "1"


def test_source_can_be_left_out(capture, trace):
    capture("launch add 1 1", "--no-source")
    assert rows("info", trace, "--table", "summary")[0]["source_files"] == "0"
    names = {row["array"] for row in rows("analyze", trace, "--by", "array")}
    assert names == {"alloc1.launch1.arg0", "alloc1.launch1.arg2"}


def test_results_repeat_what_was_not_captured_for_their_kernel(capture, trace):
    assert "2 of 3 kernels" in capture("launch add 1 1 launch sample 1 1 launch other 1 1").stderr

    def notes(kernel):
        return run("analyze", trace, "--kernel", kernel, "--format", "csv").stderr

    assert "Texture" in notes("sample")
    assert "cache hints" in notes("other")
    assert "Texture" not in notes("add") and "cache hints" not in notes("add")


def test_launches_are_counted_among_those_that_match(capture, trace):
    steps = " ".join(f"launch add {blocks} 1 launch sample 9 1" for blocks in range(1, 7))
    capture(steps, "--kernel", "^a", "--launch", "5-,2")
    assert launches(trace) == [("add", 4), ("add", 10), ("add", 12)]


def test_child_processes_share_one_trace(capture, trace):
    capture(["sh", "-c", '"$0" launch add 3 900 & "$0" launch sample 5 900; wait', SIMULATED])
    assert sorted(launches(trace)) == [("add", 3 * 901), ("sample", 5 * 901)]
    assert {row["context"] for row in rows("info", trace)} == {"0", "1"}


def test_output_and_status_are_the_programs(capture, trace):
    assert capture("launch add 1 1 synchronize exit 7", status=7).stdout == "synchronized\n"
    assert launches(trace) == [("add", 2)]


@pytest.mark.parametrize(
    ("steps", "options", "status", "message"),
    [
        (["sh", "-c", "exit 3"], [], 3, "no kernel ran: the program did not use a GPU"),
        ("launch add 1 1", ["--kernel", "none"], 0, "no kernel ran that the options select"),
        ("scatter add 8 2000", ["--max-size", "100K"], 0, "alone passes --max-size"),
        (["/absent"], [], 2, "cannot run /absent"),
        ("launch add 1 1", ["--launch", "0"], 2, "--launch"),
        ("launch add 1 1", ["--max-size", "0"], 2, "--max-size"),
    ],
)
def test_an_earlier_file_survives_an_empty_capture(capture, trace, steps, options, status, message):
    trace.write_text("earlier")
    assert message in capture(steps, *options, status=status).stderr
    assert [(path, path.read_text()) for path in trace.parent.iterdir()] == [(trace, "earlier")]


def test_a_missing_tracer_is_explained(tmp_path):
    alone = shutil.copy(PROGRAM, tmp_path)
    command = [alone, "capture", "-o", tmp_path / "run.wst", "true"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "nvcc" in done.stderr and "make deps" in done.stderr


def test_a_killed_program_keeps_its_finished_launches(capture, trace):
    done = capture("launch add 2 2 unfinished sample 2 2 die", status=128 + signal.SIGKILL)
    assert "Left out 1 launch that did not finish, starting with sample" in done.stderr
    assert launches(trace) == [("add", 6)]


def start(environment, trace, steps):
    command = [PROGRAM, "capture", "-o", trace, SIMULATED, *steps.split()]
    process = subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True
    )
    assert process.stdout.readline() == "synchronized\n"
    return process


def test_a_signal_is_passed_on_and_the_trace_finished(environment, trace):
    with start(environment, trace, "launch add 2 2 synchronize hang") as process:
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert launches(trace) == [("add", 6)]


@pytest.mark.parametrize("earlier", [False, True])
def test_killing_everything_loses_no_finished_launch(environment, trace, earlier):
    if earlier:
        trace.write_text("earlier")
    steps = "launch add 20 500 unfinished add 1 1 launch sample 1 1 synchronize hang"
    with start(environment, trace, steps) as process:
        os.killpg(process.pid, signal.SIGKILL)
    left = trace.with_name("run.wst.partial") if earlier else trace
    assert recovered(left) == [("add", 20 * 501), ("sample", 2)]
    assert not earlier or trace.read_text() == "earlier"


def test_the_program_outlives_the_collector(environment, trace):
    with start(environment, trace, "synchronize launch add 1 20000000") as process:
        process.kill()
        assert process.stdout.read() == "done\n"


TEN_LAUNCHES = "scatter add 8 125 synchronize " * 10  # of about 110 kB each


def test_the_size_limit_keeps_whole_launches(capture, trace):
    done = capture(TEN_LAUNCHES, "--max-size", "400K")
    assert done.stdout.endswith("done\n") and "size limit" in done.stderr
    assert launches(trace) == [("add", 8 * 126)] * 3
    assert trace.stat().st_size <= 400 << 10


def test_a_full_disk_fails_the_capture_but_not_the_program(capture, trace):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400 << 10, 400 << 10))

    done = capture(TEN_LAUNCHES, status=2, preexec_fn=limit)
    assert done.stdout.endswith("done\n") and "check --recover" in done.stderr
    assert recovered(trace) == [("add", 8 * 126)] * 3
