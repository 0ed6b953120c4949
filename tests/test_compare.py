"""`compare` on a trace that is small enough to work out by hand, and its refusals."""

import pytest
from conftest import rows, run

HEADER = """-kernel name = k
-kernel id = 1
-grid dim = (1,1,1)
-block dim = (32,1,1)
-shmem = 0
-nregs = 16
-binary version = 90
-accelsim tracer version = 3

#traces format = ...
#BEGIN_TB
thread block = 0,0,0
warp = 0
"""
ONE_SET = ["--gpu", "flat", "--set", "l1.size=512", "--set", "l1.ways=4"]


@pytest.fixture
def trace(tmp_path):
    """Four rounds of: the same three lines from PC 0x10, then two new ones from PC 0x20."""
    loads = []
    for turn in range(4):
        loads += [(0x10, line) for line in (1, 2, 3)]
        loads += [(0x20, 100 + 2 * turn + line) for line in (0, 1)]
    lines = [f"{pc:04x} 00000001 1 R1 LDG.E 1 R2 4 2 {line * 128:#x}\n" for pc, line in loads]
    path = tmp_path / "kernel-1.traceg"
    path.write_text(f"{HEADER}insts = {len(lines)}\n{''.join(lines)}#END_TB\n")
    return path


def test_the_default_policies_and_the_gap_that_each_closes(trace):
    found = [
        (r["policy"], r["l1_load_misses"], r["gap_closed"])
        for r in rows("compare", trace, *ONE_SET)
    ]
    assert found == [
        ("lru", "20", "0"),
        ("ideal", "11", "1"),
        ("lifo", "11", "1"),
        ("split", "11", "1"),
    ]


def test_the_gap_is_known_without_asking_for_lru_and_ideal(trace):
    # Two shared ways under LIFO keep line 1 alone: 3 of the 9 possible hits.
    [row] = rows("compare", trace, *ONE_SET, "--policy", "split:shared=50%")
    assert row["l1_load_misses"] == "17"
    assert float(row["gap_closed"]) == pytest.approx(1 / 3)


def test_the_gap_is_blank_where_lru_is_ideal(trace):
    assert {row["gap_closed"] for row in rows("compare", trace, "--gpu", "flat")} == {""}


@pytest.mark.parametrize(
    ("pcs", "note"),
    [
        ("hot", "k: 0x10."),
        ("top:1", "k: 0x10."),
        ("k@0x20", "k: 0x20."),
        ("0x30", "left empty"),
        ("0x10+0x20", "left empty"),
    ],
)
def test_a_note_lists_the_shared_pcs(trace, pcs, note):
    done = run("analyze", trace, "--policy", f"split:pcs={pcs}", "--format", "csv")
    assert note in " ".join(done.stderr.split())


@pytest.mark.parametrize("policy", ["bypass", "priority"])
def test_a_policy_without_sides_is_not_said_to_leave_one_empty(trace, policy):
    done = run("analyze", trace, "--policy", f"{policy}:pcs=0x30", "--format", "csv")
    assert "k: none." in " ".join(done.stderr.split())


def test_a_second_gpu_is_refused_rather_than_dropped(trace):
    done = run("compare", trace, "--gpu", "h100", "--gpu", "a100", status=2)
    assert "`warpsight sweep` takes several GPUs" in done.stderr


def test_the_text_fits_100_columns(trace):
    long_policy = ["--policy", "split:shared=40%,replace=lru,pcs=top:1", "--policy", "lifo"]
    for arguments in [[], ["--by", "pc"], long_policy]:
        assert max(map(len, run("compare", trace, *arguments).stdout.splitlines())) <= 100


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--policy lur", "did you mean 'lru'"),
        ("--policy split:share=3%", "unknown parameter 'share'"),
        ("--policy split:shared=120%", "shared"),
        ("--policy split:pcs=hottest", "hottest"),
        ("--policy split:pcs=other@0x10", "no kernel called 'other'"),
        ("--policy split --set l1.ways=1", "l1.ways"),
        ("--gpu h101", "did you mean 'h100'"),
        ("--gpu missing.ini", "missing.ini: No such file"),
        ("--set l1.size=1000", "l1.size"),
        ("--set l1.line=96", "l1.line"),
        ("--set l1.sector=256", "l1.sector"),
        ("--set l1.ways=0", "l1.ways"),
        ("--set l2.size=60G", "l2.size"),
        ("--set sms=0", "sms"),
        ("--set l1.sise=4K", "did you mean 'l1.size'"),
        ("--schedule recorded", "does not record"),
        ("--max-memory 100", "--max-memory"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_output(trace, tmp_path, arguments, words):
    done = run("compare", trace, *arguments.split(), "-o", tmp_path / "out.h5", status=2)
    assert words in done.stderr
    assert done.stdout == ""
    assert list(tmp_path.iterdir()) == [trace]
