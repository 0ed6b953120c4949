"""Small cases that other tools got wrong, worked out by hand."""

import pytest
from conftest import rows, run
from foreign_traces import BASE, EXIT, grouped
from requests_csv import request, write

MIB = 1 << 20


def line(number, **fields):
    return request(0, range(BASE + number * 128, BASE + number * 128 + 128, 4), **fields)


def counts(trace, *options, of):
    (row,) = rows("analyze", trace, "--gpu", "h100", *options)
    return [int(row[column]) for column in of.split()]


def test_l2_reads_and_writes_are_counted_apart(tmp_path):
    trace = write(tmp_path / "t.csv", [line(0), line(1), line(1, kind="store")])
    columns = "l1_load_misses l2_read_sectors l2_write_sectors l2_write_allocations"
    assert counts(trace, "--cold", of=columns) == [8, 8, 4, 0]


def test_stores_to_untouched_memory_allocate_without_reading(tmp_path):
    trace = write(tmp_path / "t.csv", [line(number, kind="store") for number in range(10)])
    columns = "l2_write_sectors l2_write_allocations l2_read_hits dram_read_sectors"
    assert counts(trace, of=columns) == [40, 40, 0, 0]


def words(first, end, **fields):
    return request(0, range(BASE + 4 * first, BASE + 4 * end, 4), **fields)


@pytest.mark.parametrize(
    ("stored", "loaded", "hits"),
    [
        ([(0, 8), (8, 10)], (0, 10), 2),
        ([(8, 10), (0, 8)], (0, 10), 2),
        ([(0, 8), (8, 10)], (0, 11), 1),
        ([(8, 10), (0, 8), (10, 16)], (0, 17), 2),
    ],
)
def test_l1_remembers_whole_and_partial_stores_together(tmp_path, stored, loaded, hits):
    stores = [words(*span, kind="store") for span in stored]
    trace = write(tmp_path / "t.csv", [*stores, words(*loaded)])
    assert counts(trace, of="l1_load_hits") == [hits]


@pytest.mark.parametrize("rule", ["through", "back"])
@pytest.mark.parametrize("stored", [2, 8])
def test_an_atomic_makes_l1_forget_what_was_stored(tmp_path, stored, rule):
    accesses = [words(0, stored, kind="store"), words(0, 1, kind="atomic"), words(0, 1)]
    trace = write(tmp_path / "t.csv", accesses)
    columns = "l1_load_hits l1_load_misses l2_write_sectors"
    assert counts(trace, "--set", f"l1.write={rule}", of=columns) == [0, 1, 1]


def test_a_host_copy_is_in_l2_unless_the_start_is_cold(tmp_path):
    loads = [
        f"0040 ffffffff 1 R4 LDG.E.128 1 R2 16 1 {BASE + at:#x} 16 0" for at in range(0, MIB, 512)
    ]
    (tmp_path / "kernel-1.traceg").write_text(grouped([*loads, EXIT], blocks=1, grid="1,1,1"))
    (tmp_path / "kernelslist.g").write_text(f"MemcpyHtoD,{BASE:#018x},{MIB}\nkernel-1.traceg\n")
    columns, sectors = "l2_read_hits dram_read_sectors", MIB // 32
    assert counts(tmp_path, "--cold", of=columns) == [0, sectors]
    assert counts(tmp_path, "--set", "l2.partitions=1", of=columns) == [sectors, 0]
    # As on hardware, the half that is at home in the other partition counts as missing.
    assert counts(tmp_path, of=columns) == [pytest.approx(sectors / 2, rel=0.15), 0]
    assert "Warm start" in run("analyze", tmp_path).stdout
    assert "Cold start" in run("analyze", tmp_path, "--cold").stdout


@pytest.mark.parametrize("sets", [48, 128, 1000])
def test_any_number_of_sets_and_slices_works(tmp_path, sets):
    # Two ways hold two lines of each set; a third in set 0 makes that set's three miss again.
    trace = write(tmp_path / "t.csv", [line(n) for n in range(2 * sets + 1)] * 2)
    settings = [f"l1.sets={sets}", "l1.ways=2", "l1.index=modulo", "l2.slices=80"]
    found = counts(trace, *(f"--set={s}" for s in settings), of="l1_load_misses l2_read_hits")
    assert found == [4 * (2 * sets + 1 + 3), 4 * 3]


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--set l1.line=96", "l1.line"),
        ("--set l1.sector=256", "l1.sector"),
        ("--set l1.size=1000", "l1.size"),
        ("--set l2.ways=7", "l2.ways"),
        ("--set l1.reserved=64K", "l1.reserved"),
        ("--set dispatch.early_sms=132", "dispatch.early_sms"),
        ("--set l1.size=1M --policy hopper", "at most 2048 lines"),
        ("--l2-policy hopper", "only for an L1"),
    ],
)
def test_an_impossible_geometry_is_refused_by_name(tmp_path, options, named):
    trace = write(tmp_path / "t.csv", [line(0)])
    assert named in run("analyze", trace, "--gpu", "h100", *options.split(), status=2).stderr


def test_a_geometry_of_the_users_own_is_a_textbook_cache(tmp_path):
    trace = write(tmp_path / "t.csv", [line(0)])
    for options, policy in [([], "hopper"), (["--set=l1.size=32K"], "lru")]:
        assert rows("analyze", trace, "--gpu", "h100", *options)[0]["policy"] == policy


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_preset_file_may_have_any_line_end_and_quoted_values(tmp_path, end):
    preset = tmp_path / "tiny.ini"
    preset.write_text('[l1]\nsize = "256"\nways = 2\n', newline=end)
    trace = write(tmp_path / "t.csv", [line(0), line(1), line(2), line(0)])
    assert rows("analyze", trace, "--gpu", preset)[0]["l1_load_misses"] == "16"
