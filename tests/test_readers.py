"""The readers of mem_trace, PPT-GPU, CPU and object traces."""

import lzma
from collections import OrderedDict

import foreign_traces as f
import pytest
from conftest import rows, run
from foreign_traces import BASE, access_line, launch_line
from reading import accesses, counts_by_launch, notes, refusal, totals, write


def launches(trace):
    return [(row["kernel"], int(row["records"])) for row in rows("info", trace)]


@pytest.mark.parametrize("first_id", [0, 1], ids=["nvbit-1.7", "nvbit-1.5"])
def test_mem_trace_records_find_their_launch(tmp_path, first_id):
    text = "a banner\n" + launch_line(first_id, "a<1 - 2>(int, char)") + access_line(0, [BASE])
    text += "x, address\n" + launch_line(first_id + 1, "empty") + launch_line(first_id + 2, "c")
    text += "no line end " + access_line(0, [BASE]) + access_line(2, [BASE])
    trace = write(tmp_path / "out", text + "MEMTRACE: CTX 0x1, Inspecting CUfunction 0x2\nbye")
    assert launches(trace) == [("a<1 - 2>(int, char)", 2), ("empty", 0), ("c", 1)]
    assert "has no PCs" in run("analyze", trace).stdout
    assert "masks are a guess" in notes(trace)


def test_mem_trace_lanes(tmp_path):
    text = access_line(0, [0, BASE, 0, BASE + 8]) + access_line(0, [], "STG.E")
    text += access_line(0, [0, 4], "LDS") + access_line(0, [16], "LDGSTS.E.128")
    text += access_line(0, [BASE], "LDGSTS.E.128") + access_line(0, [BASE], "NEW.E")
    trace = write(tmp_path / "out", text)
    assert accesses(trace) == [
        ("load", "global", 4, 0b1010, [BASE, BASE + 8]),
        ("load", "smem", 4, 0b11, [0, 4]),
        ("store", "smem", 16, 1, [16]),
        ("load", "global", 16, 1, [BASE]),
    ]
    assert "unknown opcode NEW: 1." in notes(trace)


def test_mem_trace_warps_are_slots(tmp_path):
    places = [(0, 41), (1, 3), (0, 40), (1, 62)]
    text = "".join(access_line(0, [BASE + w], block=b, warp=w) for b, w in places)
    found = rows("dump", write(tmp_path / "out", launch_line(0) + text))
    assert [(r["block"], r["warp"], int(r["address"], 16) - BASE) for r in found] == [
        ("0", "0", 40),
        ("0", "1", 41),
        ("1", "0", 3),
        ("1", "1", 62),
    ]


def test_old_and_forked_mem_trace(tmp_path):
    old = write(tmp_path / "old", f.OLD_MEM_TRACE * 2)
    assert launches(old) == [("f(int - x)", 1)] * 2
    assert accesses(old)[0] == ("load", "global", 8, 0b101, [BASE, BASE + 16])
    (row,) = rows("dump", write(tmp_path / "fork", f.FORKED_MEM_TRACE))
    assert (row["pc"], row["sm"], row["width"], row["stride"]) == ("0x90", "3", "8", "8")


def test_mem_trace_that_is_cut_or_impossible(tmp_path):
    start, line = launch_line(0), access_line(0, [BASE] * 32)
    for size in [*range(1, 100, 7), len(line) - 5, len(line) - 21]:
        assert "out:2: expected" in refusal(write(tmp_path / "out", start + line[:size]))
    assert len(accesses(write(tmp_path / "out", start + line.rstrip()))) == 1
    outside = start + access_line(0, [BASE], block=2)
    assert "out:2: block (2,0,0) is outside" in refusal(write(tmp_path / "out", outside))
    assert "more than one run" in refusal(write(tmp_path / "out", (start + line) * 2))


def test_published_mem_traces(shared):
    corpus = shared / "corpus/nvbit-memtrace"
    bfs = launches(corpus / "stock-bfs/bfs_chesapeake.out")
    assert (len(bfs), sum(records for _, records in bfs)) == (23, 531)
    assert launches(corpus / "fork-pc-vecadd/check.txt") == [
        ("vecAdd(float*, float*, float*, int)", 192)
    ]
    assert len(rows("analyze", corpus / "fork-pc-vecadd/check.txt", "--by", "pc")) == 3
    (empty,) = rows("analyze", corpus / "launch-only-pytorch/dd.txt")
    assert "CatArrayBatchedCopy" in empty["kernel"]
    assert empty["load_requests"] == "0"


@pytest.mark.parametrize("way_in", [".", "memory_traces"])
def test_ppt_gpu(tmp_path, way_in):
    for name, text in f.PPT_GPU.items():
        write(tmp_path / name, text)
    assert accesses(tmp_path / way_in) == [
        ("load", "global", 4, 0b11, [BASE, BASE + 4]),
        ("store", "global", 1, 0b10, [BASE]),
    ]
    (row,) = rows("info", tmp_path / way_in)
    assert (row["kernel"], row["blocks"], row["threads"], row["registers"]) == (
        "k",
        "2",
        "64",
        "18",
    )
    assert "addresses that no GPU has: 1." in notes(tmp_path / way_in)


def test_a_cut_ppt_gpu_file(tmp_path):
    text = f"\n=====\nLDG.E {BASE:#x} {BASE:#x} "
    assert totals(write(tmp_path / "block", text)) == (1, 1, 0, 0)
    assert "block:3: the last address" in refusal(write(tmp_path / "block", text[:-3]))


def test_ppt_gpu_counts_what_ppt_gpu_does(shared):
    counts = counts_by_launch(shared / "corpus/ppt-gpu/bfs")
    assert len(counts) == 10
    assert counts[8][:2] == (7484, 37228)


def scalar_accesses(*arguments):
    return [(kind, width, *addresses) for kind, _, width, _, addresses in accesses(*arguments)]


def test_dinero(tmp_path):
    din, extended = write(tmp_path / "a", f.DIN), write(tmp_path / "b", f.EXTENDED_DIN)
    misc = ("load", 4, 0x3000)
    assert scalar_accesses(din) == [("load", 4, 0x1000), ("store", 4, 0x2000), misc]
    assert scalar_accesses(extended) == [("load", 10, 0x1002), ("store", 1, 0x2000), misc]
    assert "Instruction fetches left out: 1." in notes(din)
    assert "c:6: expected" in refusal(write(tmp_path / "c", f.DIN + "9 10\n"))
    assert "c:6: an access of 0 bytes" in refusal(write(tmp_path / "c", f.DIN + "r 10 0\n"))


def test_a_wide_access_keeps_its_sectors(tmp_path):
    assert totals(write(tmp_path / "a", "r 10 1000\n"))[1] == 129


def test_lackey(tmp_path):
    trace = write(tmp_path / "log", f.LACKEY)
    assert scalar_accesses(trace) == [
        ("load", 8, 0x1FFEFFF8),
        ("load", 4, 0x4020000),
        ("store", 4, 0x4020000),
        ("store", 2, 0x4020010),
    ]
    assert [row["pc"] for row in rows("dump", trace)] == ["0x401ab70"] + ["0x401ab78"] * 3
    assert "log:10: expected" in refusal(write(trace, f.LACKEY + " L 0402"))


def test_objects_get_a_line_each(tmp_path):
    ids = [7, 8, 7, 1 << 63, (1 << 63) + (1 << 62), 1 << 63]
    text = write(tmp_path / "text", "".join(f"{number}\n" for number in ids))
    binary = write(tmp_path / "binary", f.oracle_general(ids))
    for trace in (text, binary):
        (row,) = rows("analyze", trace)
        assert (row["load_sectors"], row["l1_load_line_misses"]) == ("6", "4")
    assert "at byte 120" in refusal(write(binary, f.oracle_general(ids)[:-1]))


def test_hexadecimal_ids_need_their_format_named(tmp_path):
    trace = write(tmp_path / "ids", "0x10\n020\n16\n")
    assert "--input-format" in refusal(trace)
    assert scalar_accesses(trace, "--input-format", "txt") == [("load", 1, 16 * 128)] * 3


def settings(**values):
    return [word for key, value in values.items() for word in ("--set", f"l1.{key}={value}")]


def test_dinero_gives_its_published_misses(shared):
    trace = shared / "corpus/dinero/matmul/mm.32.xdin.xz"
    (row,) = rows("analyze", trace, *settings(size="32K", ways=8, line=64, sector=64))
    assert (int(row["load_sectors"]), int(row["store_sectors"])) == (70370 + 8, 6426)
    assert (int(row["l1_load_misses"]), int(row["l1_store_misses"])) == (6463 + 3, 346)


@pytest.mark.parametrize("form", ["txt", "oracleGeneral.bin"])
def test_published_objects_miss_as_in_a_plain_lru(shared, form):
    corpus, objects = shared / "corpus/libcachesim/cloudphysics", 1000
    cache, misses = OrderedDict(), 0
    for name in lzma.decompress((corpus / "cloudPhysicsIO.txt.xz").read_bytes()).split():
        misses += cache.pop(name, 1)
        cache[name] = 0
        if len(cache) > objects:
            cache.popitem(last=False)
    trace = corpus / f"cloudPhysicsIO.{form}.xz"
    (row,) = rows("analyze", trace, *settings(size=objects * 128, ways=objects))
    assert int(row["l1_load_misses"]) == misses


@pytest.mark.parametrize("name", [".", "kernel_config.txt", "Kernel0/trace_0.raw"])
def test_an_unknown_format_gets_the_known_ones(shared, name):
    message = refusal(shared / "corpus/macsim/vectormultadd" / name)
    assert all(known in message for known in ("accelsim", "mem_trace", "csv", "dinero"))


@pytest.mark.parametrize(
    ("policy", "objects", "miss_rate"),
    [("lru", 100, 0.8801), ("belady", 100, 0.8256), ("belady", 1000, 0.7642)],
)
def test_published_objects_miss_as_in_libcachesim(shared, policy, objects, miss_rate):
    """The rates are what `cachesim TRACE oracleGeneral POLICY N --ignore-obj-size 1` prints."""
    trace = shared / "corpus/libcachesim/cloudphysics/cloudPhysicsIO.oracleGeneral.bin.xz"
    (row,) = rows("analyze", trace, "--policy", policy, *settings(size=objects * 128, ways=objects))
    assert round(float(row["l1_load_miss_rate"]), 4) == miss_rate
