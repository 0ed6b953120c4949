"""HDF5 files, as other programs read them."""

import h5py
import pandas
import pytest
from conftest import run

# Two vectors of 4,096 floats are read: 128 warps each, of 4 sectors.
REQUESTS, SECTORS = 256, 1024


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "stream.wst"
    run("generate", "stream:elements=4096", "--iterations", 2, "-o", path)
    return path


def test_h5py_and_pandas_read_results(trace, tmp_path):
    saved = tmp_path / "results.h5"
    run("analyze", trace, "--gpu", "h100", "--set", "l1.size=32K", "-o", saved)
    with h5py.File(saved) as file:
        assert file.attrs["format_version"] == 1
        assert f"warpsight {file.attrs['tool_version']}\n" == run("--version").stdout
        assert int(file.attrs["trace_checksum"], 16) != 0
        assert file["settings"].attrs["l1.size"] == "32768"
        table = file["tables/launches"]
        assert (table.compression, table.shuffle) == ("gzip", True)
        assert list(table["load_sectors"]) == [SECTORS, SECTORS]
        assert table.attrs["units"][table.dtype.names.index("load_sectors")] == "sectors"
        assert all(table.attrs["meanings"])
    frame = pandas.read_hdf(saved, "tables/launches")
    assert list(frame["load_requests"]) == [REQUESTS, REQUESTS]
    assert frame["gap_closed"].isna().all()


def test_exported_records_have_every_lane(trace, tmp_path):
    run("dump", trace, "--launch", 2, "-o", tmp_path / "records.h5")
    with h5py.File(tmp_path / "records.h5") as file:
        records, addresses = file["records"][:], file["addresses"][:]
    loads = addresses[records["kind"] == b"load"]
    assert set(records["launch"]) == {2}
    assert loads.shape == (REQUESTS, 32)
    assert (loads[:, 1:] - loads[:, :-1] == 4).all()
    done = run("plot", tmp_path / "records.h5", "-o", tmp_path, status=2)
    assert "holds warpsight records" in done.stderr


def test_a_page_from_saved_results_equals_the_page_from_the_trace(trace, tmp_path):
    run("report", trace, "-o", "direct.html", "--save", "all.h5", cwd=tmp_path)
    run("report", "all.h5", "-o", "later.html", cwd=tmp_path)
    direct, later = ((tmp_path / name).read_text() for name in ("direct.html", "later.html"))
    assert "2 launches of 1 kernel" in direct
    assert direct == later
    done = run("report", "all.h5", "-o", "x.html", "--cold", cwd=tmp_path, status=2)
    assert "give the trace" in done.stderr


def test_a_misleading_name_or_the_input_is_refused(trace, tmp_path):
    assert "--format" in run("analyze", trace, "-o", tmp_path / "rows.csv", status=2).stderr
    (tmp_path / "link").symlink_to(trace)
    assert "it is the input" in run("analyze", trace, "-o", tmp_path / "link", status=2).stderr


def test_damage_is_noticed_and_edits_are_not_damage(trace, tmp_path):
    saved = tmp_path / "results.h5"
    run("analyze", trace, "-o", saved)
    damaged = bytearray(saved.read_bytes())
    damaged[damaged.index(b"Sectors read from DRAM")] ^= 1
    (tmp_path / "damaged.h5").write_bytes(damaged)
    assert "is damaged" in run("plot", tmp_path / "damaged.h5", "-o", tmp_path, status=2).stderr
    with h5py.File(saved, "r+") as file:
        file.attrs.modify("format_version", 1)
    run("plot", saved, "-o", tmp_path)
