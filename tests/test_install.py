"""An installed warpsight, used from outside the checkout: program, library and their manuals."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT, rows, run

COMMANDS = re.findall(r"^  ([a-z]+)  ", run("--help").stdout, re.MULTILINE)


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    stage = tmp_path_factory.mktemp("stage")
    build = os.path.relpath(Path(PROGRAM).parent, ROOT)
    output_of("make", "install", f"BUILD={build}", f"DESTDIR={stage}", "PREFIX=/opt/ws", cwd=ROOT)
    return stage / "opt/ws"


def build_against_library(prefix, source, program):
    package = prefix / "lib/pkgconfig/warpsight.pc"
    flags = output_of("pkg-config", "--define-prefix", "--cflags", "--libs", package).split()
    # A sanitized library needs a sanitized program.
    flags += re.findall(r"-fsanitize=\S+", os.environ.get("CFLAGS", ""))
    output_of("cc", ROOT / source, "-o", program, *flags, f"-Wl,-rpath,{prefix}/lib")
    return program


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_a_manual_page(prefix, command):
    example = run(command, "--help").stdout.partition("Example")[2]
    assert f"warpsight {command}" in example
    assert "help" in (prefix / f"share/man/man1/warpsight-{command}.1").read_text()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("gen", "generate"),
        ("generate --it", "--iterations"),
        ("generate emb", "embedding-bag"),
        ("compare --policy lif", "lifo"),
        ("analyze --gpu h1", "h100"),
        ("analyze --schedule rou", "round-robin"),
    ],
)
def test_completion(prefix, line, expected):
    script = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _warpsight "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    completion = prefix / "share/bash-completion/completions/warpsight"
    words = [prefix / "bin/warpsight", *line.split()]
    assert output_of("bash", "-c", script, "-", completion, *words).split() == [expected]


def test_library_exports_its_own_names_and_needs_only_zstd(prefix):
    library = prefix / "lib/libwarpsight.so"
    exported = output_of("nm", "-D", "--defined-only", "--just-symbols", library).split()
    assert "ws_writer_open" in exported
    assert [name for name in exported if not name.startswith("ws_")] == []
    needed = re.findall(r"NEEDED +lib(\w+)", output_of("objdump", "-p", library))
    assert set(needed) - {"c", "asan", "ubsan"} == {"zstd"}


def test_example_writes_a_trace(prefix, tmp_path):
    program = build_against_library(prefix, "examples/write_trace.c", tmp_path / "example")
    output_of(program, tmp_path / "copy.wst")
    (row,) = rows("analyze", tmp_path / "copy.wst")
    assert (row["kernel"], row["load_sectors"], row["store_sectors"]) == ("copy", "32", "32")


def test_simulator_hook(prefix, tmp_path):
    program = build_against_library(prefix, "tests/simulator/toy_simulator.c", tmp_path / "toy")
    trace = tmp_path / "toy.wst"
    output_of(program, env={"WARPSIGHT_OUTPUT": trace})
    replay = ("analyze", trace, "--gpu", "h100", "--schedule", "recorded")
    found = [(row["load_sectors"], row["l1_load_misses"]) for row in rows(*replay)]
    # Both blocks of the first launch ran on one SM, so only the first fetches their line.
    assert found == [("8", "4"), ("1", "1")]
    assert "simulation stopped" in run(*replay).stdout

    failed = subprocess.run(
        program, env={"WARPSIGHT_OUTPUT": tmp_path / "no/x"}, capture_output=True, check=False
    )
    assert failed.returncode == 2
    assert b"no/x" in failed.stderr


def test_the_program_loads_no_network_library():
    if not output_of("pkg-config", "--modversion", "hdf5").startswith("1."):
        pytest.skip("later versions of HDF5 may need some")
    assert not re.search("curl|gnutls|libssl|libcrypto", output_of("ldd", PROGRAM))


def test_a_build_notices_that_open_mpi_has_come_or_gone(tmp_path):
    if subprocess.run(["pkg-config", "ompi-c"], check=False).returncode:
        pytest.skip("Open MPI is not installed")
    compiled = tmp_path / "cli/sweep/cluster.o"
    for has_mpi in (False, True, False):
        hidden = [] if has_mpi else ["MPI_FOLDER="]
        output_of("make", f"BUILD={tmp_path}", "CFLAGS=-O0", *hidden, compiled, cwd=ROOT)
        assert (b"libmpi.so" in compiled.read_bytes()) == has_mpi
