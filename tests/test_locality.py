"""`locality` and the PC selectors through the command line: by hand, and against `analyze`."""

import json
import random
from collections import Counter, defaultdict

import pytest
from conftest import ROOT, rows, run

MIS = ROOT / "traces/samples/mis_min.wst"
ITERATIONS = ROOT / "traces/samples/iterations.wst"
CAUSES = ("cold", "capacity", "conflict", "sector", "flush", "bypass")
TWO_LINES = ["--gpu", "flat", "--set", "l1.size=256", "--set", "l1.ways=2"]


def write_trace(path, accesses):
    """Each access is (launch, kernel, block, pc, kind, address), of one lane."""
    lines = [
        f"{n},{k},{block},0,{pc:#x},{kind},{at:#x}\n" for n, k, block, pc, kind, at in accesses
    ]
    path.write_text("launch,kernel,block,warp,pc,kind,address\n" + "".join(lines))
    return path


def tables_of(*arguments):
    """Every table of a JSON result, as lists of dictionaries."""
    tables = json.loads(run(*arguments, "--format", "json").stdout)["tables"]
    return {name: table["rows"] for name, table in tables.items()}


def total(table, *names):
    return sum(row[name] or 0 for row in table for name in names)


@pytest.fixture
def three_lines(tmp_path):
    """A A B C A, A's second sector, then B from another PC. PC 0x10 loads A and B; 0x20, C."""
    a, b, c = 0x1000, 0x1080, 0x1100
    loads = [(0x10, a), (0x10, a), (0x10, b), (0x20, c), (0x10, a), (0x10, a + 32), (0x20, b)]
    return write_trace(tmp_path / "t.csv", [(1, "k", 0, pc, "load", at) for pc, at in loads])


def test_the_histogram_has_its_fixed_columns(three_lines):
    done = run("locality", three_lines, *TWO_LINES, "--pcs", "0x10", "--format", "csv")
    assert done.stdout.splitlines() == [
        "launch,kind,class,accesses,lines",
        "1,ideal,shared,4,1",
        "1,ideal,not-shared,1,1",
        "1,ideal,both,2,1",
        "1,normal,shared,1,1",  # A's second stay: the sector miss is left out
        "1,normal,shared,2,1",
        "1,normal,not-shared,1,1",
        "1,normal,both,1,2",
    ]


def test_causes_evictions_and_distances_by_hand(three_lines):
    found = tables_of("locality", three_lines, *TWO_LINES)
    assert [found["miss_causes"][0][cause] for cause in CAUSES] == [3, 2, 0, 1, 0, 0]
    assert {(r["pc"], r["victim_pc"], r["evictions"], r["misses"]) for r in found["evictions"]} == {
        ("0x20", "0x10", 1, 1),  # C evicts A
        ("0x10", "0x10", 1, 1),  # A evicts B
        ("0x20", "0x20", 1, 0),  # B evicts C
    }
    assert [(r["distance"], r["accesses"]) for r in found["distances"]] == [
        (0, 2),
        (2, 2),
        (None, 3),
    ]
    assert [(r["cache_bytes"], r["misses"], r["simulated"]) for r in found["miss_curve"]] == [
        (128, 6, 0),
        (256, 6, 1),
        (384, 4, 0),
        (512, 4, 0),
    ]


def test_a_policy_s_own_pcs_class_the_lines(three_lines):
    split = ("--policy", "split:pcs=0x20")
    found = rows("locality", three_lines, *TWO_LINES, *split)
    assert [r["class"] for r in found if r["accesses"] == "4"] == ["not-shared"]
    assert "pcs=0x10" in run("locality", three_lines, *split, "--pcs", "0x10", status=2).stderr


@pytest.mark.parametrize(
    ("settings", "kind"), [(["--set", "l1.write=evict"], "store"), (["--gpu", "h100"], "atomic")]
)
def test_a_sector_that_a_write_invalidates_is_a_flush_miss(tmp_path, settings, kind):
    accesses = [(1, "k", 0, 0x100 * i, k, 0x1000) for i, k in enumerate(["load", kind, "load"])]
    trace = write_trace(tmp_path / "t.csv", accesses)
    (found,) = rows("locality", trace, "--gpu", "flat", *settings, "--table", "miss_causes")
    assert [found[cause] for cause in CAUSES] == ["1", "0", "0", "0", "1", "0"]


@pytest.mark.parametrize(
    ("trace", "options"),
    [
        (MIS, []),
        (MIS, ["--set", "l1.size=32K", "--set", "l2.size=1M", "--policy", "bypass:pcs=top:1"]),
        (ITERATIONS, ["--launch", "2,5", "--keep-l1", "--policy", "belady"]),
        (ITERATIONS, ["--cold", "--policy", "perfect"]),
    ],
)
def test_the_tables_add_up_to_the_counters(trace, options):
    found = tables_of("locality", trace, *options)
    counters = tables_of("analyze", trace, *options)["launches"]
    misses = total(counters, "l1_load_misses")
    assert total(found["miss_causes"], *CAUSES) == misses
    assert total(found["pc_miss_causes"], *CAUSES) == misses
    assert total(found["fetch_use"], "fetched_bytes") == 32 * misses
    assert total(found["reuse"], "reuses") == total(found["pc_reuse"], "reuses")
    per_launch = [row for row in found["read_only_arrays"] if row["launch"]]
    assert total(found["address_map"], "accesses") == total(per_launch, "loads", "stores")
    loads = sum(r["accesses"] * r["lines"] for r in found["histogram"] if r["kind"] == "ideal")
    assert loads == total(per_launch, "loads")


def test_reuse_that_is_caught_equals_the_hits_of_each_level():
    # With nothing in L2 at the start, and no more fetched than is asked, no first use hits.
    settings = ("dram.fetch=32", "l2.size=1M", "l2.hints=no", "l2.far_latency=0", "dram.latency=0")
    options = ("--cold", *(f"--set={setting}" for setting in settings))
    reuse = tables_of("locality", MIS, *options, "--table", "reuse")["reuse"]
    counters = tables_of("analyze", MIS, *options)["launches"]
    assert total(reuse, "caught") == total(counters, "l1_load_hits", "l1_load_pending_hits")
    assert total(reuse, "l2_caught") == total(counters, "l2_read_hits", "l2_merged_reads")


def test_each_table_alone_and_on_any_threads_is_the_same():
    whole = tables_of("locality", ITERATIONS, "--set", "l1.size=8K", "--threads", 1)
    assert len(whole) == 13
    for name, table in whole.items():
        alone = tables_of(
            "locality", ITERATIONS, "--set", "l1.size=8K", "--threads", 3, "--table", name
        )
        assert table
        assert alone == {name: table}


def test_a_launch_has_the_same_rows_when_it_is_selected_alone():
    whole = tables_of("locality", ITERATIONS, "--keep-l1")
    for name, table in tables_of("locality", ITERATIONS, "--keep-l1", "--launch", 4).items():
        if table and "launch" in table[0]:
            fourth = [row for row in whole[name] if row["launch"] == 4]
            assert [row for row in table if row["launch"]] == fourth


def test_the_text_is_short_and_fits():
    lines = run("locality", MIS, "--set", "l1.size=64K").stdout.splitlines()
    assert "1,328,141 sectors loaded" in lines[1]
    assert len(lines) < 100
    assert max(map(len, lines)) <= 100


def test_a_trace_without_loads_says_so(tmp_path):
    text = run("locality", write_trace(tmp_path / "t.csv", [(1, "k", 0, 0, "store", 0)])).stdout
    assert "load nothing" in text
    assert "(none)" not in text


def test_refusals():
    assert (
        "did you mean 'histogram'" in run("locality", MIS, "--table", "histgram", status=2).stderr
    )
    assert "unknown array 'x'" in run("locality", MIS, "--pcs", "array:x", status=2).stderr
    for options in ([], ["--table", "read_only_pcs"], ["--pcs", "inter-block"]):
        limit = "16K" if options else "4M"
        done = run("locality", MIS, *options, "--max-memory", limit, status=2)
        assert "--max-memory" in done.stderr
        assert not done.stdout


def test_read_only_in_a_launch_is_not_read_only_over_the_run(tmp_path):
    trace = tmp_path / "jacobi.wst"
    run("generate", "stencil:width=256,height=16", "--iterations", 2, "-o", trace)
    found = tables_of("locality", trace)
    assert [(r["launch"], r["array"], r["read_only"]) for r in found["read_only_arrays"]] == [
        (1, "even", "yes"),
        (1, "odd", "no"),
        (2, "even", "no"),
        (2, "odd", "yes"),
        (None, "even", "no"),
        (None, "odd", "no"),
    ]
    verdicts = Counter((r["launch"], r["read_only"]) for r in found["read_only_pcs"])
    assert verdicts == {(1, "yes"): 5, (2, "yes"): 5, (None, "no"): 5}
    assert {r["array"] for r in found["hot_lines"] if r["launch"] == 2} == {"odd"}


def test_the_address_map_of_a_stream_is_a_diagonal(tmp_path):
    trace = tmp_path / "stream.wst"
    run("generate", "stream:elements=256K", "-o", trace)
    cells = tables_of("locality", trace, "--gpu", "flat", "--table", "address_map")["address_map"]
    assert total(cells, "accesses") == 3 * 8192
    assert all(abs(cell["offset"] / 2**20 - cell["time"]) < 0.04 for cell in cells)


def selected(trace, selector):
    """The (kernel, PC) pairs that a selector names: those whose every load `bypass` skips."""
    found = rows("analyze", trace, "--by", "pc", "--policy", f"bypass:pcs={selector}")
    return {(r["kernel"], int(r["pc"], 16)) for r in found if int(r["l1_load_bypasses"])}


def test_the_array_selector_takes_the_loads_of_that_array(tmp_path):
    trace = tmp_path / "pagerank.wst"
    run("generate", "pagerank:vertices=1K", "-o", trace)
    assert selected(trace, "array:offsets") == {("pagerank_pull", 0x10), ("pagerank_pull", 0x20)}
    assert selected(trace, "array:rank") == {("pagerank_divide", 0x10)}


def plain_selections(accesses):
    launches, blocks = defaultdict(set), defaultdict(set)
    lines, sectors, written = defaultdict(set), defaultdict(set), defaultdict(set)
    for launch, kernel, block, pc, kind, address in accesses:
        if kind != "load":
            written[kernel].add(address // 32)
            continue
        launches[address // 128].add(launch)
        blocks[launch, address // 128].add(block)
        lines[kernel, pc].add((launch, address // 128))
        sectors[kernel, pc].add(address // 32)

    def mostly(is_shared):
        return {
            load
            for load, uses in lines.items()
            if 2 * len({line for launch, line in uses if is_shared(launch, line)})
            > len({line for _, line in uses})
        }

    return {
        "inter-kernel": mostly(lambda _, line: len(launches[line]) > 1),
        "inter-block": mostly(lambda launch, line: len(blocks[launch, line]) > 1),
        "read-only": {load for load, read in sectors.items() if not read & written[load[0]]},
    }


@pytest.mark.parametrize("seed", range(4))
def test_selectors_equal_plain_sets(tmp_path, seed):
    draw = random.Random(seed)
    accesses = [
        (launch, kernel, draw.randrange(3), 16 * site, kind, address)
        for launch, kernel in enumerate("abab", 1)
        for site, kind in enumerate(["load"] * 12 + ["store", "atomic"])
        for region in [draw.randrange(12) if kind != "load" else site]
        for _ in range(8)
        for address in [(region << 16) + 32 * draw.randrange(12 * (1 + region))]
    ]
    trace = write_trace(tmp_path / "t.csv", accesses)
    for selector, expected in plain_selections(accesses).items():
        assert 0 < len(expected) < 24
        assert selected(trace, selector) == expected
