"""Generated traces, against counts worked out by hand."""

import pytest
from conftest import rows, run

# A path 1 - 2 - 3 - 4 - 5, and vertex 6 alone.
PATH = {
    "arcs.gr": "c roads\np sp 6 8\n"
    + "".join(f"a {v} {v + 1} 7\na {v + 1} {v} 7\n" for v in range(1, 5)),
    "edges.col": "p edge 6 4\ne 1 2\ne 2 3\ne 3 4\ne 4 5\n",
    "plain.graph": "% a path\n6 4\n2\n1 3\n2 4\n3 5\n4\n\n",
    "weighted.graph": "6 4 011 2\n9 9 2 5\n9 9 1 5 3 5\n9 9 2 5 4 5\n9 9 3 5 5 5\n9 9 4 5\n9 9\n",
    "half.mtx": "%%MatrixMarket matrix coordinate real symmetric\n6 6 4\n"
    "2 1 .5\n3 2 1e3\n4 3 -1\n5 4 2\n",
    "saved.mtx": "\ufeff%%MatrixMarket MATRIX Coordinate Pattern Symmetric\r\n%\r\n\r\n"
    "6\t6\t4\r\n2,1\r\n\r\n3;2\r\n 4 3\r\n5 4",
}


@pytest.fixture
def generate(tmp_path):
    def make(*arguments):
        run("generate", *arguments, "-o", tmp_path / "made.wst")
        return tmp_path / "made.wst"

    return make


def counts(trace, *columns):
    table = rows("analyze", trace, "--gpu", "h100")
    return [tuple(int(row[column]) for column in columns) for row in table]


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        # 31 full warps of 4 sectors, and one of 8 lanes.
        ("stream:elements=1000", (64, 250, 32, 125)),
        ("strided:elements=64,stride=8", (2, 64, 2, 8)),
        ("strided:elements=64,stride=0", (2, 2, 2, 8)),
        # A table of one sector.
        ("random:elements=64,table=8", (4, 10, 2, 8)),
        # One interior row of 30: its five loads cover 4 sectors each.
        ("stencil:width=32,height=3", (5, 20, 1, 4)),
        # A look-up is an index, then a row of 4 + 1 sectors.
        ("embedding-bag:bags=3,lookups=5,dimension=40", (45, 90, 6, 15)),
    ],
)
def test_counts(generate, description, expected):
    columns = ("load_requests", "load_sectors", "store_requests", "store_sectors")
    assert counts(generate(description), *columns) == [expected]


def test_few_blocks_do_the_same_work(generate):
    trace = generate(
        "stream:elements=1000", "--blocks", 3, "--block-threads", 64, "--iterations", 2
    )
    assert counts(trace, "load_requests", "load_sectors") == [(64, 250)] * 2


@pytest.mark.parametrize("name", ["random", "embedding-bag", "spmv", "pagerank"])
def test_records_follow_the_seed_and_not_the_threads(generate, name):
    size = {"random": "elements=32K", "embedding-bag": "bags=1K,lookups=2"}
    description = f"{name}:{size.get(name, 'vertices=32K,degree=1')}"

    def records(*options):
        return run("dump", generate(description, *options)).stdout

    one_thread = records("--threads", 1)
    assert records("--threads", 3) == one_thread
    assert records("--seed", 2) != one_thread


@pytest.mark.parametrize("name", PATH)
def test_graph_formats_agree(generate, tmp_path, name):
    (tmp_path / name).write_text(PATH[name])
    trace = generate("spmv", "--graph", tmp_path / name)
    # Two bounds, then three loads for each of the longest row's two edges.
    assert counts(trace, "load_requests") == [(8,)]
    found = run("dump", trace).stdout
    (tmp_path / "reference").write_text(PATH["edges.col"])
    assert found == run("dump", generate("spmv", "--graph", tmp_path / "reference")).stdout


def test_pagerank_pulls_over_incoming_edges(generate, tmp_path):
    (tmp_path / "star").write_text("p sp 4 4\na 2 1 1\na 3 1 1\na 4 1 1\na 4 1 1\n")
    trace = generate("pagerank", "--graph", tmp_path / "star")
    assert counts(trace, "load_requests") == [(2,), (2 + 3 * 2,)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "found no header"),
        ("p sp 3 2\na 1 2 1\n", ":2: the file ends after 1 of 2 edges"),
        ("p sp 3 1\na 0 2 1\n", ":2: expected a vertex from 1 to 3, not '0'"),
        ("p sp 99999999999 1\n", "number of vertices from 1 to 1073741824"),
        ("3 1\n\n2\n1\n", "not listed at both of its ends"),
        ("2 1\n2\n\n1\n", "an empty line is a vertex"),
        ("%%MatrixMarket matrix array real general\n1 1\n1\n", "expected a sparse matrix"),
        ("%%MatrixMarket matrix coordinate real general\n2 3 1\n1 3 1\n", "square matrix"),
    ],
)
def test_bad_graph_leaves_the_output_alone(tmp_path, text, message):
    (tmp_path / "graph").write_text(text)
    (tmp_path / "out").write_text("earlier")
    done = run("generate", "pagerank", "--graph", "graph", "-o", "out", status=2, cwd=tmp_path)
    assert message in done.stderr
    assert (tmp_path / "out").read_text() == "earlier"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["stensil"], "did you mean 'stencil'"),
        (["stream:element=4"], "did you mean 'elements'"),
        (["stream:elements=0"], "elements"),
        (["stream", "--graph", "g"], "takes no --graph"),
        (["stream", "--block-threads", "48"], "multiple of 32"),
        (["spmv:vertices=1G,degree=64"], "over the limit"),
    ],
)
def test_bad_usage(tmp_path, arguments, message):
    assert message in run("generate", *arguments, "-o", tmp_path / "out", status=2).stderr
