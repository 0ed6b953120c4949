"""Figures, from results that were made by hand."""

import subprocess
from xml.etree import ElementTree

import pytest
from conftest import run
from made_results import HOSTILE, everything, launch_tables, write_results

OF_THE_RUN = "launches outcomes outcomes-by-array outcomes-by-pc policies sweep".split()
OF_A_LAUNCH = (
    "address-map balance block-graph block-matrix distances histograms miss-causes miss-curves "
    "reuse sectors time"
).split()


def texts(figure):
    nodes = ElementTree.parse(figure).iter("{http://www.w3.org/2000/svg}text")
    return ["".join(node.itertext()).strip().replace("\u2060", "") for node in nodes]


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plot")
    write_results(folder / "in.h5", everything(["gather(int*)"], 3), swept="l1.size")
    run("plot", "in.h5", "-o", ".", "--keep-script", cwd=folder)
    return folder


def test_every_kind_is_drawn(drawn):
    expected = OF_THE_RUN + [f"launch1-{name}" for name in OF_A_LAUNCH]
    assert {path.stem for path in drawn.glob("*.svg") if texts(path)} == set(expected)


def test_rates_come_from_summed_counters(drawn):
    assert {"gather", "50.0%", "12.5%", "62.5%", "37.5%"} <= set(texts(drawn / "policies.svg"))
    assert "18.0" in texts(drawn / "launch1-sectors.svg")  # as many of 4 sectors as of 32


def test_a_kept_script_draws_the_same_figure(drawn):
    before = texts(drawn / "policies.svg")
    (drawn / "policies.svg").unlink()
    subprocess.run(["gnuplot", "policies.gp"], cwd=drawn, check=True)
    assert texts(drawn / "policies.svg") == before


@pytest.mark.parametrize(
    "text", ['"1`touch ran`', "'%s%n", "&#x;\\U+221E", "=a_b^c{@d}", "</svg>é"]
)
def test_names_stay_text(tmp_path, text):
    rows = [
        {"trace": text, "policy": policy, "l1.index": value, "load_sectors": 2, "l1_load_misses": 1}
        for policy in ("lru", text)
        for value in ("xor", text)
    ]
    write_results(tmp_path / "in.h5", {"sweep": rows}, swept="l1.index")
    run("plot", "in.h5", "-o", ".", cwd=tmp_path)
    assert texts(tmp_path / "sweep.svg").count(text) == 3  # a label, a legend's entry and a tick
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("kind", "signature"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_other_formats(tmp_path, kind, signature):
    saved = write_results(tmp_path / "in.h5", {"sectors": launch_tables(7)["sectors"]})
    run("plot", saved, "-o", tmp_path / "new", "--format", kind)
    assert (tmp_path / f"new/launch7-sectors.{kind}").read_bytes().startswith(signature)


@pytest.mark.parametrize("command", ["plot", "report"])
def test_a_missing_gnuplot_is_reported_before_the_input_is_read(tmp_path, command):
    done = run(command, "absent", "-o", tmp_path / "out", status=2, env={"PATH": str(tmp_path)})
    assert "apt install gnuplot" in done.stderr


def test_input_that_cannot_be_drawn(tmp_path):
    def message(*arguments):
        return run("plot", *arguments, "-o", tmp_path / "out", status=2).stderr

    other = {"other": [{"name": HOSTILE}]}
    assert "nothing to draw" in message(write_results(tmp_path / "a.h5", other))
    assert "format version 2" in message(write_results(tmp_path / "b.h5", other, version=2))
    assert "not a file of saved results" in message(__file__)
    assert not (tmp_path / "out").exists()
