#!/usr/bin/env python3
"""Runs a workload or probe under Nsight Compute and prints each launch's counters as CSV."""

import argparse
import csv
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

Row = dict[str, str | float]
L1_LOADS = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld"
L2_READS = "lts__t_sectors_srcunit_tex_op_read"
SPREADS = {"l1_hit_spread_pts": L1_LOADS, "l2_hit_spread_pts": L2_READS}
KEYS = ["workload", "caches", "launch", "kernel"]
MODES = {
    "cold": ["--cache-control", "all"],
    "warm": ["--cache-control", "none", "--replay-mode", "application"],
}


def all_metrics() -> list[str]:
    with (Path(__file__).parent / "h100" / "reference.csv").open() as file:
        return [column for column in next(csv.reader(file)) if "__" in column]


def profile(command: list[str], caches: str, metrics: list[str]) -> Iterator[Row]:
    """One run's launches. Programs print `case NAME` for each workload, or each measured launch."""
    is_probe = len(command) == 1
    ncu = ["ncu", "--clock-control", "none", "--csv", "--page", "raw", "--print-units", "base"]
    ncu += ["--metrics", ",".join(metrics), *MODES[caches]]
    ncu += ["--kernel-name", "measured"] if is_probe else []
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log"
        run = subprocess.run([*ncu, "--log-file", log, *command], stdout=subprocess.PIPE, text=True)
        report = log.read_text()
    if run.returncode:
        sys.exit(report)
    names = iter(re.findall(r"^case (.*)", run.stdout, re.MULTILINE))
    _units, *launches = csv.DictReader(re.findall(r'^".*', report, re.MULTILINE))
    name, number = command[-1], 0
    for launch in launches:
        kernel = launch["Kernel Name"].partition("(")[0]
        if is_probe or kernel == "next_workload":
            name, number = next(names), 0
        if kernel != "next_workload":
            number += 1
            counts = {metric: float(launch[metric].replace(",", "")) for metric in metrics}
            yield dict(zip(KEYS, (name, caches, number, kernel), strict=True)) | counts


def combine(runs: Sequence[Row], metrics: list[str]) -> Row:
    """The median of one launch's runs, and the range of its hit rates."""
    row = {key: runs[0][key] for key in KEYS}
    for column, sectors in SPREADS.items():
        hits = f"{sectors}_lookup_hit.sum"
        if {hits, f"{sectors}.sum"} <= set(metrics):
            rates = [100 * run[hits] / max(run[f"{sectors}.sum"], 1) for run in runs]
            row[column] = f"{max(rates) - min(rates):.2f}"
    return row | {m: f"{statistics.median(run[m] for run in runs):.12g}" for m in metrics}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--caches", choices=MODES, default="cold")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--metrics", type=lambda text: text.split(","), default=all_metrics())
    parser.add_argument("command", nargs="+", help="a probe, or a program and its workload")
    args = parser.parse_args()
    runs = [list(profile(args.command, args.caches, args.metrics)) for _ in range(args.runs)]
    rows = [combine(launch, args.metrics) for launch in zip(*runs, strict=True)]
    writer = csv.DictWriter(sys.stdout, rows[0], lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)


if __name__ == "__main__":
    main()
