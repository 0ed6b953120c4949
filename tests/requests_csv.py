"""Traces written as CSV, a request to a row."""

import csv

COLUMNS = ["launch", "kernel", "block", "warp", "pc", "kind", "width", "address"]


def request(block, addresses, **fields):
    """A warp's request, with one lane for each address."""
    row = {"launch": 1, "kernel": "k", "block": block, "warp": 0, "kind": "load", "width": 4}
    row |= fields
    row.setdefault("pc", hex(16 * ["load", "store", "atomic"].index(row["kind"])))
    return row | {"addresses": list(addresses)}


def write(path, requests):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(r | {"address": " ".join(map(hex, r["addresses"]))} for r in requests)
    return path
