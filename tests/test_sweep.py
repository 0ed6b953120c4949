"""A sweep's rows are those of single replays, however the work is cut up or interrupted."""

import csv
import io
import os
import shutil
import signal
import subprocess
import time

import pytest
from conftest import PROGRAM, rows, run

SMALL_GPU = ("--gpu", "h100", "--set", "sms=4", "--set", "l2.size=1M")
SIZES = ("--set", "l1.size=8K,32K")


@pytest.fixture(autouse=True)
def traces(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("generate", "pagerank:vertices=8K,degree=4", "-o", "a.wst")
    run("generate", "stencil:width=256,height=64", "--iterations", 2, "-o", "b.wst")


@pytest.mark.parametrize("threads", [1, 3, 64])
def test_rows_are_those_of_compare(threads):
    policies = ("--policy", "lru", "--policy", "lifo")
    schedules = ("--schedule", "round-robin", "--schedule", "reverse")
    expected = [
        {"trace": trace, "gpu": "h100", "l1.size": str(size), **row}
        for trace in ("a.wst", "b.wst")
        for size in (8192, 32768)
        for row in rows(
            "compare", trace, *SMALL_GPU, "--set", f"l1.size={size}", *policies, *schedules
        )
    ]
    arguments = ("a.wst", "b.wst", *SMALL_GPU, *SIZES, *policies, *schedules)
    assert rows("sweep", *arguments, "--threads", threads) == expected


def test_axes_multiply():
    found = rows(
        *("sweep", "b.wst", "--gpu", "v100", "--gpu", "flat", "--by", "kernel"),
        *("--set", "l1.index=hash", "--set", "L1.index=modulo", "--max-blocks", "1,2"),
    )
    assert [(row["gpu"], row["l1.index"], row["sm.max_blocks"]) for row in found] == [
        (gpu, index, blocks)
        for gpu in ("v100", "flat")
        for index in ("hash", "modulo")
        for blocks in "12"
    ]


def test_a_bad_trace_loses_nothing_and_only_it_is_redone():
    arguments = ("sweep", "a.wst", "c.wst", "b.wst", *SMALL_GPU, *SIZES, "--format", "csv")
    with open("a.wst", "rb") as whole, open("c.wst", "wb") as cut:
        cut.write(whole.read(5000))
    failed = run(*arguments, "-o", "out.h5", status=2)
    assert "c.wst" in failed.stderr
    assert "2 of 6 replays failed" in failed.stderr
    assert {row["trace"] for row in csv.DictReader(io.StringIO(failed.stdout))} == {
        "a.wst",
        "b.wst",
    }
    assert os.path.exists("out.h5")

    # A trace that looks unchanged is not opened again.
    shutil.copy("b.wst", "c.wst")
    expected = run(*arguments).stdout
    before = os.stat("a.wst")
    with open("a.wst", "r+b") as file:
        file.write(b"garbage")
    os.utime("a.wst", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run(*arguments, "-o", "out.h5").stdout == expected
    assert not os.path.exists("out.h5.parts")


@pytest.mark.parametrize("change", ["trace", "option"])
def test_stale_parts_are_not_used(change):
    run("sweep", "a.wst", "missing.wst", *SMALL_GPU, "-o", "out.h5", status=2)
    assert len(os.listdir("out.h5.parts")) == 1
    if change == "trace":
        shutil.copy("b.wst", "a.wst")
    arguments = ("sweep", "a.wst", *SMALL_GPU, *(["--cold"] if change == "option" else []))
    assert rows(*arguments, "-o", "out.h5") == rows(*arguments)


def test_parts_of_another_build_are_not_used():
    arguments = ["sweep", "a.wst", "missing.wst", *SMALL_GPU, "-o", "out.h5"]
    run(*arguments, status=2)
    copy = shutil.copy(PROGRAM, "./copy")
    for parts in [1, 2]:
        subprocess.run([copy, *arguments], capture_output=True, check=False)
        assert len(os.listdir("out.h5.parts")) == parts
        with open(copy, "ab") as file:
            file.write(b"rebuilt!")


def test_resumes_after_a_kill():
    latencies = ",".join(map(str, range(40)))
    arguments = ("sweep", "a.wst", *SMALL_GPU, "--set", f"l1.fill_latency={latencies}")
    with subprocess.Popen([PROGRAM, *arguments, "-o", "out.h5", "--threads", "1"]) as sweep:
        while sweep.poll() is None and not (
            os.path.isdir("out.h5.parts") and len(os.listdir("out.h5.parts")) > 3
        ):
            time.sleep(0.001)
        sweep.send_signal(signal.SIGKILL)
    assert rows(*arguments, "-o", "out.h5") == rows(*arguments)
    assert not os.path.exists("out.h5.parts")


def test_an_impossible_geometry_is_named_and_keeps_earlier_results():
    with open("out.h5", "w") as file:
        file.write("earlier")
    done = run("sweep", "a.wst", "--set", "l1.line=48,96", "-o", "out.h5", status=2)
    assert "l1.line is 96" in done.stderr
    assert os.path.getsize("out.h5") == len("earlier")


def test_piped_input():
    with open("a.wst", "rb") as file:
        piped = rows("sweep", "-", *SMALL_GPU, *SIZES, "-o", "out.h5", stdin=file)
    direct = rows("sweep", "a.wst", *SMALL_GPU, *SIZES)
    assert [{**row, "trace": "a.wst"} for row in piped] == direct


def test_four_ranks_equal_one_process():
    if not shutil.which("mpirun"):
        pytest.skip("Open MPI is not installed")
    arguments = (
        "sweep",
        "a.wst",
        "b.wst",
        *SMALL_GPU,
        *SIZES,
        "--max-blocks",
        "1,4",
        "--format=csv",
    )
    mpirun = ("mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader")
    ranks = subprocess.run(
        [*mpirun, "-n", "4", PROGRAM, *arguments, "-o", "out.h5"],
        capture_output=True,
        text=True,
        check=False,
        env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"},  # Open MPI leaks
    )
    assert ranks.returncode == 0, ranks.stderr
    assert ranks.stdout == run(*arguments).stdout
