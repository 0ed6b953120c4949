"""What every command-line test needs: the program, and the reference data where it exists."""

import csv
import io
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = os.environ.get("WARPSIGHT", str(ROOT / "build/warpsight"))


def run(*arguments, status=0, **options):
    """Runs warpsight, checks its exit status and returns the finished process."""
    done = subprocess.run(
        [PROGRAM, *map(str, arguments)], capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == status, done.stderr
    return done


def rows(*arguments, **options):
    """The rows of a command's CSV output, as dictionaries of text."""
    text = run(*arguments, "--format", "csv", **options).stdout
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the reference data in ../shared is absent")
    return folder


@pytest.fixture(scope="session")
def h100_traces(shared, tmp_path_factory):
    """The 27 reference workloads as .wst files, by name."""
    folder = tmp_path_factory.mktemp("h100")
    paths = {}
    for source in sorted((shared / "h100/traces").iterdir()):
        paths[source.name] = folder / f"{source.name}.wst"
        run("import", source, "-o", paths[source.name])
    return paths
