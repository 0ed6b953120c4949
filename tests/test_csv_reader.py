"""The CSV reader, on clean files and on files as people save them."""

import re

import foreign_traces as f
import pytest
from conftest import rows, run
from reading import accesses, notes, refusal, write

LANES = f.CSV_OF_LANES
MEANING = [
    ("load", "global", 4, 0b11, [0x1000, 0x1004]),
    ("load", "global", 4, 1, [0x2000]),
    ("store", "global", 8, 1 << 5, [12288]),
    ("atomic", "global", 4, 1, [0x1000]),
]
HEADING, *BODY = LANES.splitlines(keepends=True)


@pytest.mark.parametrize(
    "text",
    [
        LANES,
        LANES.upper(),
        LANES.replace(",", ";"),
        LANES.replace(",", "\t"),
        LANES.replace(",", " , "),
        LANES.replace("\n", "\r"),
        LANES.replace("\n", ",,\r\n"),
        LANES.replace("\n", "\n\n,,,\n# a comment\n"),
        LANES.replace("width", '"Width (bytes)"').replace(",4,", ",4.0,"),
        LANES.replace("12288", "1.228800000000000000e+04"),
        "\ufeff" + LANES.rstrip(),
        "sep=,\nMy trace; of Tuesday\n\n" + LANES,
        HEADING + BODY[4] + HEADING + "".join(BODY[:4]),
        "# each row is a lane, address\n# of a run\n" + LANES,
        "Addresses (run 5)\n\n" + LANES,
        "# " + LANES,
    ],
    ids=range(16),
)
def test_rows_of_lanes(tmp_path, text):
    trace = write(tmp_path / "trace", text)
    assert accesses(trace) == MEANING
    assert [(r["blocks"], r["threads"]) for r in rows("info", trace)] == [("2", "64"), ("1", "1")]


def test_rows_of_requests(tmp_path):
    assert accesses(write(tmp_path / "trace", f.CSV_OF_REQUESTS)) == [
        ("load", "global", 8, 0b1010, [0x1000, 0xFF8]),
        ("store", "smem", 4, 0b111, [0, 4, 64]),
        ("barrier", "global", 0, 0xFFFFFFFF, []),
    ]


def test_the_request_column_joins_and_parts_lanes(tmp_path):
    trace = write(tmp_path / "trace", "request,lane,address\n1,3,12\n1,0,0\n2,4,16\n")
    assert [access[3:] for access in accesses(trace)] == [(0b1001, [0, 12]), (0b10000, [16])]


def test_a_row_that_names_the_address_column_is_no_heading(tmp_path):
    trace = write(tmp_path / "trace", "# kernel,address\naddr,0x10\n")
    assert accesses(trace) == [("load", "global", 4, 1, [0x10])]


def test_a_first_row_without_a_pc_hides_no_later_one(tmp_path):
    trace = write(tmp_path / "trace", "kind,pc,address\nbarrier,,\nload,0x40,0x10\n")
    assert rows("dump", trace)[1]["pc"] == "0x40"


def test_what_is_assumed_is_said(tmp_path):
    said = notes(write(tmp_path / "trace", "Addr,weather\n0x10,fine\n"))
    assert all(part in said for part in ("is a load", "4 bytes", "no PCs", "'weather' is not used"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("12288", "1.23E+14", ":5: column address: expected a whole number"),
        ("12288", "12.000", ":5: column address: expected a whole number"),
        ("12288", "12 288", ":5: column address: expected no spaces between thousands"),
        ("1,scale,1,1,5", "#REF!,scale,1,1,5", ":5: column launch: expected a whole number"),
        ("12288", "7f3a1000", ":5: column address: expected a whole number"),
        ("12288", "00001000", ":5: column address: expected a whole number"),
        ("12288", '"12,288"', ":5: column address: expected a whole number"),
        ("12288", "12,288", ":5: expected 9 cells, as in the heading, and found 10"),
        ("12288", "", ":5: column address: expected an address for each active lane"),
        (",8,12288", "", ":5: expected 9 cells, as in the heading, and found 7"),
        ("store", "fetch", ":5: column kind: expected load, store, atomic or barrier"),
        ("1,scale,1,1,5", ",scale,1,1,5", ":5: column launch: expected a value in every row"),
        (
            "1,scale,1,1,5",
            "1,scale,1,1,32",
            ":5: column lane: expected a whole number from 0 to 31",
        ),
        ("1,scale,1,1,5", "1,other,1,1,5", ":5: column kernel: expected the name"),
        ('b>"', "b>", "a quote is not closed"),
        ("0x50", "0050", ":5: column pc: expected a whole number"),
        (BODY[4], HEADING.replace("block,warp", "warp,block"), ":6: this heading has other"),
        (BODY[4], HEADING.replace("kind", "weather"), ":6: this heading has other"),
        ("pc,", "size,", ":1: the columns 'size' and 'width' mean the same"),
    ],
)
def test_a_doubtful_cell_is_refused_by_name(tmp_path, old, new, message):
    assert message in refusal(write(tmp_path / "trace", LANES.replace(old, new)))


def test_control_codes_do_not_reach_the_terminal(tmp_path):
    path = write(tmp_path / "trace", LANES.replace("store", '"\x1b[2Jst\nore"'))
    assert refusal(path).endswith("found '?[2Jst?ore'\n")
    path = write(tmp_path / "trace", LANES.replace("scale", "sc\x1b[2Jale"))
    for command in ("dump", "info", "analyze"):
        shown = run(command, path).stdout
        assert "sc?[2Jale" in shown
        assert "\x1b" not in shown


def test_a_few_blocks_of_a_vast_grid_keep_their_records(tmp_path):
    blocks = [0, 63, 64, 200, 4096, 1_000_000, 1_000_064, 2**30 - 1, 2**30, 2**31 - 2]
    lines = "".join(f"{block},0,0,0x10,load,{128 * block:#x}\n" for block in reversed(blocks))
    path = write(tmp_path / "trace", "block,warp,lane,pc,kind,address\n" + lines)
    shown = re.findall(r"^block (\d+) .* (0x\w+)$", run("dump", path).stdout, re.MULTILINE)
    assert shown == [(str(block), hex(128 * block)) for block in blocks]
    assert rows("analyze", path)[0]["l1_load_line_misses"] == str(len(blocks))


def test_utf16_is_named(tmp_path):
    assert "UTF-16" in refusal(write(tmp_path / "trace", LANES.encode("utf-16")))


def test_a_dump_reads_back(tmp_path):
    lines = [f.BULK_COPY, *f.ASYNC_COPY, *f.INSTRUCTIONS]
    text = f.grouped(lines, warps=2, columns="39 4 12 ", name='f("a", b)')
    dumped = run("dump", write(tmp_path / "kernel", text), "--format", "csv").stdout
    assert run("dump", "-", "--format", "csv", input=dumped).stdout == dumped


def test_launches_may_interleave_beyond_what_memory_holds(tmp_path):
    count = 200_000
    body = "".join(f"{i % 3},{i * 4}\n" for i in range(count))
    trace = write(tmp_path / "trace", "launch,address\n" + body)
    found = run("dump", trace, "--launch", "2").stdout.splitlines()[1:]
    assert [int(line.split()[-1], 16) for line in found] == list(range(4, count * 4, 12))
