"""How any input is opened, and the commands import, info, check and dump."""

import gzip
import lzma
import os
import random
import resource
import subprocess

import foreign_traces as f
import pytest
from conftest import PROGRAM, ROOT, rows, run
from reading import accesses, notes, refusal, write

KERNEL = f.grouped(f.INSTRUCTIONS, warps=2).encode()
TEXTS = {
    "grouped": KERNEL.decode(),
    "raw": f.raw(f.INSTRUCTIONS),
    "mem_trace": f.OLD_MEM_TRACE,
    "dinero": f.EXTENDED_DIN,
    "lackey": f.LACKEY,
    "txt": "7\n8\n",
    "csv": f.CSV_OF_REQUESTS,
}


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


PACKERS = {
    "gzip": gzip.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "zstd": zstd,
    "tar.gz": lambda data: f.tar({"./a/b/trace": data, "a/._b": "litter"}, "w:gz"),
}


def dumped(trace, *arguments, **options):
    return run("dump", trace, "--format", "csv", *arguments, **options).stdout


def dumped_from_pipe(path):
    with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as cat:
        return dumped("-", stdin=cat.stdout)


@pytest.fixture
def wst(tmp_path):
    files = {
        f"kernel-{i}.trace": f.raw(f.INSTRUCTIONS, warps=2, name=name)
        for i, name in enumerate(["_Z5scalePf", "sum", "_Z5scalePf"])
    }
    run("import", write(tmp_path / "folder.tar", f.tar(files)), "-o", tmp_path / "trace.wst")
    return tmp_path / "trace.wst"


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_line_ends_and_marks_change_nothing(tmp_path, text):
    clean = dumped(write(tmp_path / "clean", text))
    for other in (text.replace("\n", "\r\n"), "\ufeff" + text, text[:-1], text.rstrip()):
        assert dumped(write(tmp_path / "d'été 1" / "trace", other)) == clean
    assert dumped_from_pipe(tmp_path / "clean") == clean


@pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
def test_packing_changes_nothing(tmp_path, wst, pack):
    for plain in (write(tmp_path / "plain", KERNEL), wst):
        packed = write(tmp_path / "packed", pack(plain.read_bytes()))
        assert (
            dumped(packed) == dumped_from_pipe(packed) == dumped_from_pipe(plain) == dumped(plain)
        )


@pytest.mark.parametrize("name", ["gzip", "xz", "zstd"])
def test_a_large_file_in_several_streams_on_any_threads(tmp_path, name):
    addresses = random.Random(1).sample(range(0, 1 << 40, 4), 20_000)
    lines = [f"0 {address:x} {'x' * (i % 90)}\n" for i, address in enumerate(addresses)]
    lines[9000] = lines[9000][:-1] + "x" * 700_000 + "\n"
    text = "".join(lines).encode()
    trace = write(tmp_path / "trace", PACKERS[name](text[:300_001]) + PACKERS[name](text[300_001:]))
    for threads in (1, 2):
        found = run("dump", trace, "--threads", threads).stdout.splitlines()[1:]
        assert [int(line.split()[-1], 16) for line in found] == addresses


@pytest.mark.parametrize("name", PACKERS)
def test_damaged_compression_is_refused_with_its_place(tmp_path, name):
    whole = PACKERS[name](KERNEL)
    for size in (12, len(whole) // 2, len(whole) - 1):
        assert f"at byte {size}" in refusal(write(tmp_path / "trace", whole[:size]))
    checksum_at = {"xz": -28, "zstd": -1}.get(name, -6)
    for at in (len(whole) // 2, checksum_at):
        flipped = bytearray(whole)
        flipped[at] ^= 1
        assert "trace" in refusal(write(tmp_path / "trace", flipped))


def test_a_cut_tar_file(tmp_path):
    assert "trace" in refusal(write(tmp_path / "cut", f.tar({"trace": KERNEL})[:1000]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot open: No such file"),
        (b"", "is empty"),
        (gzip.compress(b""), "is empty"),
        (b"hello\n", "known formats are wst, accelsim"),
        (b"\x89HDF\r\n\x1a\n", "saved results"),
        (b"address\n", "holds no launch"),
        (KERNEL[:-30], "cut"),
    ],
    ids=range(7),
)
def test_a_failed_import_leaves_the_earlier_file(tmp_path, content, message):
    trace, earlier = tmp_path / "trace", write(tmp_path / "out" / "a.wst", "earlier")
    if content is not None:
        write(trace, content)
    said = run("import", trace, "-o", earlier, status=2).stderr
    assert f"{trace}" in said
    assert message in said
    assert list(earlier.parent.iterdir()) == [earlier]
    assert earlier.read_text() == "earlier"


def test_import_never_replaces_its_input(tmp_path):
    kernel = write(tmp_path / "kernel-1.traceg", KERNEL)
    run("import", kernel, "-o", kernel, status=2)
    run("import", tmp_path, "-o", kernel, status=2)
    assert kernel.read_bytes() == KERNEL


def test_temporary_files_go_to_tmpdir_and_do_not_stay(tmp_path):
    trace, scratch = write(tmp_path / "trace", f.tar({"a": KERNEL})), tmp_path / "scratch"
    environment = {**os.environ, "TMPDIR": str(scratch)}
    assert "TMPDIR" in refusal(trace, env=environment)
    scratch.mkdir()
    run("check", trace, env=environment)
    assert not list(scratch.iterdir())


def test_a_mistyped_format_gets_a_suggestion(wst, tmp_path):
    trace = write(tmp_path / "trace", f.DIN)
    assert "did you mean 'dinero'" in refusal(trace, "--input-format", "dinreo")
    assert "did you mean 'dinero'" in refusal(wst, "--input-format", "dinreo")


def with_memory_cap(mebibytes):
    """A sanitizer's shadow memory would not fit under a cap, so such builds run without one."""
    if b"__asan_init" in (ROOT / PROGRAM).read_bytes():
        return {}
    limit = (mebibytes << 20,) * 2
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, limit)}


def test_limits_are_met_before_memory_runs_out(tmp_path):
    endless = zstd(b"1" * (1 << 24)) * 1000
    line = write(tmp_path / "line", zstd(f.DIN.encode()) + endless)
    assert "line:6: the line is longer than" in refusal(line, "--threads=1", **with_memory_cap(128))
    frame = write(
        tmp_path / "frame",
        f.tracez(f.INSTRUCTIONS, compress=lambda _: zstd(bytes(65 << 20)), blocks=1),
    )
    assert "limit of 64 MiB" in refusal(frame, "--threads=1", **with_memory_cap(256))


def test_a_raw_trace_four_times_the_memory_allowed(tmp_path):
    start = f.header(grid="64,1,1")
    turn = f.raw(f.INSTRUCTIONS[:2] * 100, blocks=64, warps=2, grid="64,1,1")[len(start) :]
    turns = 4 * (128 << 20) // len(turn) + 1
    trace = write(tmp_path / "trace", zstd(start.encode()) + zstd(turn.encode()) * turns)
    (row,) = rows("analyze", trace, "--threads=1", "--cold", **with_memory_cap(128))
    # Every request reads the same sector, which each of the 64 SMs in use misses once.
    assert (int(row["load_sectors"]), int(row["l1_load_misses"])) == (turns * 100 * 128, 64)


def test_info(wst):
    assert [
        (r["launch"], r["kernel"], r["grid"], r["threads"], r["records"]) for r in rows("info", wst)
    ] == [
        ("1", "scale(float*)", "2", "64", "20"),
        ("2", "sum", "2", "64", "20"),
        ("3", "scale(float*)", "2", "64", "20"),
    ]
    (summary,) = rows("info", wst, "--table", "summary")
    assert (summary["producer"], summary["kernels"], summary["records"]) == ("accelsim", "2", "60")
    sites = rows("info", wst, "--table", "pcs", "--kernel", "sum")
    assert [site["pc"] for site in sites] == ["0x40", "0x50", "0x60", "0x60", "0x70"]


@pytest.mark.parametrize(
    ("arguments", "launches"),
    [
        (["--launch", "2"], "2"),
        (["--launch", "2-"], "23"),
        (["--launch", "-1,3-9"], "13"),
        (["--kernel", "^_Z5"], "13"),
        (["--kernel", "scale(float*)"], "13"),
        (["--kernel", "float|sum", "--launch", "1-2"], "12"),
    ],
)
def test_selection(wst, arguments, launches):
    assert "".join(row["launch"] for row in rows("info", wst, *arguments)) == launches


@pytest.mark.parametrize(
    "argument",
    ["--launch=4", "--launch=0", "--launch=3-2", "--launch=1,", "--kernel=(", "--kernel=x"],
)
def test_a_selection_of_nothing_is_an_error(wst, argument):
    assert argument.split("=")[0] in run("info", wst, argument, status=2).stderr


def test_dump_filters(wst):
    filters = ["--launch", "2", "--block", "1", "--warp", "0", "--pc", "0x40-0x50"]
    assert run("dump", wst, *filters).stdout.splitlines() == [
        "# launch 2: sum, grid (2,1,1), block (64,1,1)",
        "block 1 warp 0  pc 0x0040  LDG.E  load global 4B  gap 1  mask 0x0000000f"
        "  0x7f3a10000000 stride 4",
        "block 1 warp 0  pc 0x0050  STG.E.64  store global 8B  gap 0  mask 0x00000025"
        "  0x7f3a10000100 0x7f3a10000140 0x7f3a100000c0",
    ]


def test_recovery_keeps_the_launches_before_a_cut(wst, tmp_path):
    whole, out = wst.read_bytes(), tmp_path / "out.wst"
    expected, kept = accesses(wst), set()
    for size in range(10, len(whole), 53):
        cut = write(tmp_path / "cut.wst", whole[:size])
        assert "byte" in refusal(cut)
        if (
            subprocess.run(
                [PROGRAM, "check", cut, "--recover", "-o", out], capture_output=True, check=False
            ).returncode
            == 0
        ):
            found = accesses(out)
            assert found == expected[: len(found)]
            kept.add(len(found))
    assert kept == {20, 40, 60}
    assert "Recovered from a damaged file" in notes(out)


def test_damage_is_not_imported_and_loses_one_launch(wst, tmp_path):
    damaged = bytearray(wst.read_bytes())
    for at in range(40, len(damaged), 10):
        damaged[at] ^= 1
        trace = write(tmp_path / "damaged.wst", damaged)
        damaged[at] ^= 1
        run("import", trace, "-o", tmp_path / "copy.wst", status=2)
        said = run("check", trace, "--recover", "-o", tmp_path / "out.wst").stdout
        if "Launches lost: 1." in said:
            break
    assert len(rows("info", tmp_path / "out.wst")) == 2
