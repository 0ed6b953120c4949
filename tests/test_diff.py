"""`diff`, and the thresholds that give exit status 1."""

import pytest
from conftest import rows, run
from simt import A, B, load, store, write


def kernel(name, stride, stores=False):
    """Reads the same addresses twice, so that half of its sectors miss."""

    def thread_program(thread):
        yield from (load(pc, A + stride * thread) for pc in range(2))
        if stores:
            yield store(2, B + 4 * thread)

    thread_program.__name__ = name
    return thread_program


@pytest.fixture
def before(tmp_path):
    return write(tmp_path / "before.csv", kernel("f(int)", 4), kernel("g", 4), kernel("f(int)", 4))


@pytest.fixture
def after(tmp_path):
    return write(tmp_path / "after.csv", kernel("g", 4, stores=True), kernel("f(long)", 32))


def metric(name, *arguments):
    found = rows("diff", *arguments)
    return {r["kernel"]: (r["a"], r["b"], r["change"]) for r in found if r["metric"] == name}


def test_kernels_are_matched_by_name_and_their_launches_summed(before, after):
    assert metric("load_sectors", before, after) == {
        "f(int)": ("256", "1024", "3"),
        "g": ("128", "128", "0"),
    }
    assert metric("l1_load_miss_rate", before, after)["f(int)"] == ("0.5", "0.5", "0")


def test_a_renamed_kernel_is_matched_only_if_that_is_unambiguous(tmp_path, before):
    one = write(tmp_path / "one.csv", kernel("h", 8), kernel("g", 4))
    two = write(tmp_path / "two.csv", kernel("h", 8), kernel("i", 4), kernel("g", 4))
    assert metric("load_sectors", before, one)["f(int)"] == ("256", "256", "0")
    found = metric("load_sectors", before, two)
    assert (found["f(int)"], found["i"]) == (("256", "", ""), ("", "128", ""))
    assert "(all)" in run("diff", before, two, "--fail-if", "load_sectors>30%", status=1).stderr


@pytest.mark.parametrize("saver", [["analyze"], ["analyze", "--by", "pc"], ["compare"]])
def test_saved_results_give_what_the_trace_gives(tmp_path, before, after, saver):
    run(*saver, before, "-o", tmp_path / "saved.h5")
    for name in ["load_sectors", "l1_load_miss_rate"]:
        assert metric(name, tmp_path / "saved.h5", after) == metric(name, before, after)


def test_results_without_counters_are_refused(tmp_path, before):
    run("advise", before, "-o", tmp_path / "saved.h5")
    assert "no counters" in run("diff", tmp_path / "saved.h5", before, status=2).stderr


@pytest.mark.parametrize(
    ("threshold", "status"),
    [
        ("load_sectors>+299%", 1),
        ("load_sectors>301%", 0),
        ("load_requests<-40%", 1),
        ("load_requests<-60%", 0),
        ("store_sectors>1000%", 1),
        ("atomic_sectors!=0", 0),
        ("load_sectors>1000", 2),
        ("load_sector>5%", 2),
    ],
)
def test_relative_thresholds(before, after, threshold, status):
    done = run("diff", before, after, "--fail-if", threshold, status=status)
    assert (threshold in done.stderr) == (status != 0)


@pytest.mark.parametrize(
    ("threshold", "status"),
    [
        ("l1_load_miss_rate>0.4", 1),
        ("l1_load_miss_rate>0.5", 0),
        (" L1_load_miss_rate >= 50 % ", 1),
        ("load_sectors<128", 0),
        ("load_sectors==1024", 1),
        ("gap_closed!=0", 0),
        ("l1_load_miss_rate>40", 2),
        ("load_sectors>10%", 2),
        ("l1_miss_rate>0.4", 2),
        ("l1_load_miss_rate", 2),
        ("kernel>1", 2),
        ("load_sectors>nan", 2),
    ],
)
def test_absolute_thresholds(after, threshold, status):
    done = run("analyze", after, "--fail-if", threshold, status=status)
    assert (threshold in done.stderr) == (status != 0)
    assert ("By launch" in done.stdout) == (status != 2)


def test_a_finding_can_fail_a_build(before, after):
    run("advise", before, "--fail-if", "saving>10%")
    assert "Strided load" in run("advise", after, "--fail-if", "saving>10%", status=1).stdout


def test_a_threshold_tests_the_table_that_was_asked_for(tmp_path):
    """Two loads use 4 bytes of each 32, and a dense store lifts the launch's share to 3/17."""
    mixed = write(tmp_path / "mixed.csv", kernel("f", 32, stores=True))
    threshold = ("--fail-if", "byte_use<15%")
    run("divergence", mixed, *threshold)
    assert "it is 0.125" in run("divergence", mixed, "--by", "pc", *threshold, status=1).stderr
