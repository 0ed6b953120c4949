"""Stored traces keep opening, and the format's page is enough to read them."""

import wst_reader
from conftest import ROOT, rows
from reading import addresses_of

# The first block of four reference kernels. Each launch's active lanes and the sum of their
# addresses were counted in the Accel-Sim text that it was made from.
VERSION_1 = ROOT / "tests/data/trace-v1.wst"
LANES_AND_SUMS = {
    "spmv_csr": (1500, 0x2EC885B4B458630),
    "matmul_tiled": (24832, 0x47D78A16F6B7E00),
    "mis_min": (2497, 0x4D9B65573990FC8),
    "local_array": (7936, 0x2FC4B7C53C74E94),
}


def test_version_1_opens_whole():
    found = {}
    for row in rows("dump", VERSION_1):
        if row["kind"] == "barrier":
            continue
        addresses = addresses_of(row)
        count, total = found.get(row["kernel"], (0, 0))
        found[row["kernel"]] = (count + len(addresses), total + sum(addresses))
    assert found == LANES_AND_SUMS


def test_a_reader_written_from_the_specification_agrees():
    found = {}
    for kernel, pcs, warps in wst_reader.read(VERSION_1):
        records = [record for warp in warps.values() for record in warp]
        barriers = (
            {0x290, 0x4D0, 0x570, 0x7B0, 0x850, 0xA90, 0xB60, 0xDB0}
            if kernel == "matmul_tiled"
            else set()
        )
        addresses = [a for r in records if pcs[r["site"]] not in barriers for a in r["addresses"]]
        found[kernel] = (len(addresses), sum(addresses))
    assert found == LANES_AND_SUMS
