"""Repeats the probes of bench/hardware on the model, and expects what an H100 gave."""

import csv
import re

import pytest
from conftest import ROOT, rows

MEASURED = ROOT / "bench/hardware/h100"
L1_PROBE = (MEASURED / "l1.txt").read_text()
L2_READS = "lts__t_sectors_srcunit_tex_op_read"
OPCODES = {
    "ld": "LDG.E",
    "ld_nc": "LDG.E.CONSTANT",
    "ld_cg": "LDG.E.STRONG.GPU",
    "ld_cs": "LDG.E.EF",
    "ld_lu": "LDG.E.LU",
    "ld_no_allocate": "LDG.E.NA",
    "ld_128b": "LDG.E.LTC128B",
    "st": "STG.E",
    "st_cs": "STG.E.EF",
    "red": "REDG.E.ADD",
}
LINE, SECTOR = 0xFFFFFFFF, 0xFF
FAR_SM = 131


def access(line, op="ld", mask=SECTOR, offset=0, **fields):
    row = {"launch": 1, "block": 0, "warp": 0, "sm": 0, "pc": 16, "threads": 1024}
    where = {"mask": hex(mask), "stride": 4, "address": hex(line * 128 + offset)}
    return row | {"opcode": OPCODES[op]} | where | fields


@pytest.fixture
def replay(tmp_path):
    def run(accesses, *options):
        with (tmp_path / "t.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, accesses[0])
            writer.writeheader()
            writer.writerows(accesses)
        return rows("analyze", tmp_path / "t.csv", "--gpu=h100", "--schedule=recorded", *options)

    return run


def hits_at(pc, found):
    return sum(int(row["l1_load_hits"]) for row in found if int(row["pc"], 0) == pc)


def measured(probe, case):
    with (MEASURED / f"{probe}.csv").open() as file:
        row = next(row for row in csv.DictReader(file) if row["workload"] == case)
    columns = [f"{L2_READS}.sum", f"{L2_READS}_lookup_hit.sum", "dram__sectors_read.sum"]
    return [int(row[column]) for column in columns]


def test_every_access_to_one_set_hits_or_misses_as_on_hardware(replay):
    pairs = re.findall(r"line (0x\w+) shares a set with line (\d+)", L1_PROBE)
    same_set = [int(line, 16) ^ int(partner) for line, partner in pairs]
    runs = re.findall(r"one set, lines +(\w+)\none set, outcomes (\w+)", L1_PROBE)
    assert len(runs) == 3
    for names, outcomes in runs:
        # Falling PCs keep the loads from overlapping.
        script = [access(same_set[ord(n) - ord("a")], pc=9999 - i) for i, n in enumerate(names)]
        found = replay(script, "--by=pc")
        assert "".join("mh"[hits_at(9999 - i, found)] for i in range(len(names))) == outcomes


@pytest.mark.parametrize("carve_out", [8, 32, 100])
@pytest.mark.parametrize("count", [1024, 1792, 3072])
def test_loops_over_the_l1_hit_as_on_hardware(replay, carve_out, count):
    hits = re.search(rf"carve-out {carve_out} KiB, {count} lines: fourth loop hits (\d+)", L1_PROBE)
    script = [access(line, pc=pc) for pc in (4, 3, 2, 1) for line in range(count)]
    found = replay(script, "--by=pc", f"--set=l1.carveouts={carve_out}K")
    assert hits_at(1, found) == pytest.approx(int(hits[1]), abs=0.1 * count)


@pytest.mark.parametrize("op", OPCODES)
def test_each_kind_of_access_leaves_the_l1_as_on_hardware(replay, op):
    def lines(first, count, op="ld", **fields):
        return [access(first + i, op, **{"pc": 2} | fields) for i in range(count)]

    load = lines(0, 256, pc=3)
    setups = [
        lines(0, 256, op),
        lines(0, 256, op, mask=1),
        load + lines(0, 256, op),
        load + lines(0, 256, op, offset=32),
        load + lines(8192, 4096, op),
    ]
    expected = re.search(rf"^{op} +(.*)", L1_PROBE, re.MULTILINE)[1].split()
    for setup, hits in zip(setups, expected, strict=False):
        found = replay(setup + lines(0, 256, pc=1, mask=int(setup[0]["mask"], 0)), "--by=pc")
        assert hits_at(1, found) == int(hits)


BOTH_READ = [(0, "ld", LINE), (FAR_SM, "ld", LINE)]
L2_CASES = {
    "ld": [(0, "ld", LINE)],
    "ld_then_other_side": BOTH_READ,
    "st_then_same_side": [(0, "st", LINE), (0, "ld", LINE)],
    "st_on_copies_then_other_side": [*BOTH_READ, (0, "st", LINE), (FAR_SM, "ld", LINE)],
    "red_on_copies_then_same_side": [*BOTH_READ, (0, "red", LINE), (0, "ld", LINE)],
    "ld_sector_0_then_1": [(0, "ld", SECTOR), (0, "ld", SECTOR << 8)],
    "ld_sector_0_then_2": [(0, "ld", SECTOR), (0, "ld", SECTOR << 16)],
    "ld_128b_sector_0_then_2": [(0, "ld_128b", SECTOR), (0, "ld", SECTOR << 16)],
    "st_sector_0_then_1": [(0, "st", SECTOR), (0, "ld", SECTOR << 8)],
}


@pytest.mark.parametrize("case", L2_CASES)
def test_l2_keeps_the_copies_that_hardware_keeps(replay, case):
    script = [
        access(line, op, mask, offset=(mask & -mask).bit_length() * 4 - 4, launch=launch, sm=sm)
        for launch, (sm, op, mask) in enumerate(L2_CASES[case], 1)
        for line in range(0, 1 << 15, 32)
    ]
    last = replay(script)[-1]
    reads, hits, dram = measured("l2", f"{case} mib=4")
    assert float(last["l2_read_hit_rate"]) == pytest.approx(hits / reads, abs=0.04)
    per_read = int(last["dram_read_sectors"]) / int(last["l2_read_sectors"])
    assert per_read == pytest.approx(dram / reads, abs=0.04)


@pytest.mark.parametrize(
    ("case", "sms"),
    [
        ("same_gpc", [0, 2]),
        ("same_side", [0, 20]),
        ("other_side", [0, FAR_SM]),
        ("group", range(4)),
        ("group", range(6)),
    ],
)
def test_simultaneous_reads_merge_as_on_hardware(replay, case, sms):
    script = [access(0, "ld_cg", LINE, block=block, sm=sm) for block, sm in enumerate(sms)]
    (row,) = replay(script, "--set=sm.start_spread=0")
    reads, hits, _ = measured("merging", f"{case} sms={len(sms)} delay=0 lines=1 repeats=1 cold")
    rounds = 250
    assert int(row["l2_read_sectors"]) == round(reads / rounds)
    assert int(row["l2_read_hits"]) == round(hits / rounds)
    assert int(row["l2_merged_reads"]) == 4 * len(sms) - int(row["l2_read_sectors"])


EXACT_TIMES = [
    f"--set=sm.{key}" for key in ("start_spread=0", "warp_start_cycles=0", "instruction_cycles=1")
]


@pytest.mark.parametrize(
    ("case", "reads"),
    [
        ("same_sector", [(0, 2), (2, 2)]),
        ("after_other_sector", [(0, 0), (2, 2), (4, 2)]),
        ("after_other_gpc", [(20, 0), (0, 2), (2, 2)]),
        ("other_gpc_between", [(0, 2), (20, 2), (2, 2)]),
    ],
)
def test_only_the_first_sectors_asked_of_a_line_merge(replay, case, reads):
    script = [
        access(0, offset=32 * sector, block=i, sm=sm, gap=60 * i)
        for i, (sm, sector) in enumerate(reads)
    ]
    (row,) = replay(script, *EXACT_TIMES)
    sectors, hits, _ = measured("merge_rules", f"script {case} lines=1")
    rounds = 200
    assert int(row["l2_read_sectors"]) == sectors // rounds
    assert int(row["l2_read_hits"]) == hits // rounds


@pytest.mark.parametrize(("delay", "hits"), [(0, 0), (40, 2)])
def test_simultaneous_misses_on_a_line_are_one_read_counted_for_each_pc(replay, delay, hits):
    script = [access(0, offset=32 * i, warp=i, pc=16 * i, gap=delay * i) for i in range(4)]
    found = replay(script, *EXACT_TIMES, "--by=pc")
    assert [int(row["l2_read_sectors"]) for row in found] == [1] * 4
    assert sum(int(row["l2_read_hits"]) for row in found) == hits
