"""`graph` against sets of lines worked out in Python, and its exports against their readers."""

import itertools
import json
import random
import shutil
import subprocess
from collections import Counter, defaultdict
from xml.etree import ElementTree

import pytest
from conftest import ROOT, rows, run
from requests_csv import request, write

UNITS = {"line": 128, "sector": 32, "word": 4}


def random_requests(seed):
    """Two launches, with blocks missing, lanes that straddle lines, and some widely shared data."""
    draw = random.Random(seed)
    span = draw.choice([2_000, 20_000, 400_000])
    return [
        request(
            block,
            [draw.randrange(draw.choice([300, span])) for _ in range(draw.randint(1, 4))],
            launch=launch,
            warp=draw.randrange(3),
            kind=draw.choice(["load", "load", "store", "atomic"]),
            width=8,
        )
        for launch in (1, 2)
        for block in draw.sample(range(150), draw.choice([2, 10, 120]))
        for _ in range(draw.randint(1, 5))
    ]


def footprints(requests, launch, unit=128, stores=False):
    used = defaultdict(set)
    for r in requests:
        if r["launch"] == launch and (stores or r["kind"] == "load"):
            used[r["block"]] |= {(a + i) // unit for a in r["addresses"] for i in range(r["width"])}
    return dict(sorted(used.items()))


def model_edges(used):
    pairs = itertools.combinations(used, 2)
    return [(a, b, len(used[a] & used[b])) for a, b in pairs if used[a] & used[b]]


def edges(*arguments):
    return [(int(r["a"]), int(r["b"]), int(r["weight"])) for r in rows("graph", *arguments)]


@pytest.mark.parametrize("seed", range(12))
def test_weights_equal_the_model(tmp_path, seed):
    requests = random_requests(seed)
    trace = write(tmp_path / "t.csv", requests)
    unit, stores = list(UNITS)[seed % 3], seed % 2
    options = [trace, "--by", unit, *["--stores"] * stores]
    first, second = (footprints(requests, launch, UNITS[unit], stores) for launch in (1, 2))
    assert edges(*options) == model_edges(first) + model_edges(second)
    across = [(a, b, len(first[a] & second[b])) for a in first for b in second]
    assert edges(*options, "--between") == [edge for edge in across if edge[2]]


@pytest.mark.parametrize("seed", range(4))
def test_a_cap_leaves_out_the_crowded_lines_alone(tmp_path, seed):
    requests = random_requests(seed) + [request(block, [1 << 30], width=8) for block in range(5)]
    used = footprints(requests, 1)
    crowded = {line for line, n in Counter(itertools.chain(*used.values())).items() if n > 4}
    options = [write(tmp_path / "t.csv", requests), "--launch", 1, "--max-sharers", 4]
    assert edges(*options) == model_edges({b: lines - crowded for b, lines in used.items()})
    summary = rows("graph", *options, "--table", "graph")[0]
    assert (summary["max_sharers"], summary["capped"]) == ("4", str(len(crowded)))


def test_a_table_that_every_block_reads_is_capped_and_the_output_says_so(tmp_path):
    blocks = range(20_000)
    requests = [request(b, [0, (b + 1) * 128, (b + 2) * 128]) for b in blocks]
    options = [write(tmp_path / "t.csv", requests), "--max-memory", "64M"]
    assert edges(*options) == [(b, b + 1, 1) for b in blocks[:-1]]
    for form in ("text", "json", "dot", "metis"):
        assert "capped" in run("graph", *options, "--format", form).stdout.lower()
    assert "capped" in run("graph", *options, "--format", "csv").stderr
    refused = run("graph", *options, "--max-sharers", 20_000, status=2)
    assert "--max-memory" in refused.stderr


@pytest.fixture
def chain(tmp_path):
    """Blocks 0 and 1 have two lines in common, 1 and 3 have one, and block 2 has no records."""
    lines = {0: [1, 2], 1: [1, 2, 3], 3: [3, 4]}
    name = 'k"]; \\N\\ &amp; <b>'
    requests = [request(b, [n * 128 for n in lines[b]], kernel=name) for b in lines]
    return write(tmp_path / "chain.csv", requests)


def test_csv_and_the_summary(chain):
    options = ["graph", chain, "--gpu", "flat", "--set", "sms=2", "--schedule", "aligned"]
    assert run(*options, "--format", "csv").stdout == "launch,a,b,weight\n1,0,1,2\n1,1,3,1\n"
    summary = rows(*options, "--table", "graph")[0]
    counts = [summary[name] for name in ("blocks", "used", "shared", "edges", "weight")]
    assert counts == ["3", "4", "3", "2", "3"]
    assert float(summary["same_sm"]) == pytest.approx(2 / 3)
    assert [r["sm"] for r in rows(*options, "--table", "graph_blocks")] == ["0", "0", "1"]
    assert "graph_matrix" in json.loads(run(*options, "--format", "json").stdout)["tables"]


def test_the_matrix_sums_the_edges():
    trace = ROOT / "traces/samples/stencil.wst"
    matrix = rows("graph", trace, "--table", "graph_matrix")
    size, sums = int(matrix[0]["bin_blocks"]), Counter()
    for a, b, weight in edges(trace):
        sums[a - a % size, b - b % size] += weight
    assert {(int(r["a"]), int(r["b"])): int(r["weight"]) for r in matrix} == sums


def tool(name, *arguments, **options):
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    return subprocess.check_output([name, *arguments], text=True, **options)


def test_metis_reads_the_export(chain, tmp_path):
    text = run("graph", chain, "--format", "metis").stdout
    lines = [line for line in text.splitlines() if not line.startswith("%")]
    assert lines == ["4 2 001", "2 2", "1 2 4 1", "", "2 1"]
    (tmp_path / "g").write_text(text)
    assert "format of the graph is correct" in tool("graphchk", tmp_path / "g")


def test_graphviz_reads_the_export_and_a_name_stays_text(chain):
    text = run("graph", chain, "--format", "dot").stdout
    assert "0 -- 1 [weight=2]" in text
    picture = ElementTree.fromstring(tool("dot", "-Tsvg", input=text))
    shown = [element.text for element in picture.iter("{http://www.w3.org/2000/svg}text")]
    assert sorted(shown) == ["0", "1", "3", 'Launch 1: k"]; \\N\\ &amp; <b>']


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--between"], "two launches"),
        (["--format", "metis"], "--launch"),
        (["--by", "page"], "line, sector, word"),
        (["--max-sharers", "1"], "--max-sharers"),
        (["--max-memory", "16K"], "--max-memory"),
    ],
)
def test_a_mistake_is_named(arguments, words):
    done = run("graph", ROOT / "traces/samples/iterations.wst", *arguments, status=2)
    assert words in done.stderr
    assert not done.stdout
