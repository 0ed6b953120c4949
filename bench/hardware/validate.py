#!/usr/bin/env python3
"""Replays workloads, and prints the model's errors against what the hardware counted."""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import fmean

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PROGRAM = os.environ.get("WARPSIGHT", str(ROOT / "build/warpsight"))
L1_LOADS = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld"
L2_READS = "lts__t_sectors_srcunit_tex_op_read"
ERRORS = ["l1_hit_pts", "l2_hit_pts", "l2_reads_pct", "dram_reads_pct"]


@dataclass
class Counts:
    """Sectors, summed over a workload's launches."""

    l1_loads: float = 0
    l1_hits: float = 0
    l2_reads: float = 0
    l2_hits: float = 0
    dram_reads: float = 0

    def __add__(self, other):
        return Counts(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    @property
    def l1_hit_rate(self):
        return percent(self.l1_hits, self.l1_loads)

    @property
    def l2_hit_rate(self):
        return percent(self.l2_hits, self.l2_reads)


def percent(part, whole):
    return 100 * part / whole if whole else 0


def measured(path):
    """The hardware's counts, by workload and start."""
    columns = [f"{unit}{hit}.sum" for unit in (L1_LOADS, L2_READS) for hit in ("", "_lookup_hit")]
    columns.append("dram__sectors_read.sum")
    sums = defaultdict(Counts)
    with path.open() as file:
        for row in csv.DictReader(file):
            sums[row["workload"], row["caches"]] += Counts(*(float(row[c]) for c in columns))
    return sums


def predicted(trace, caches, options):
    command = [PROGRAM, "analyze", trace, "--format", "csv", *options]
    command += ["--cold"] if caches == "cold" else []
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    columns = "load_sectors l1_load_misses l2_read_sectors l2_read_hits dram_read_sectors".split()
    total = Counts()
    for row in csv.DictReader(done.stdout.splitlines()):
        loads, misses, *others = (int(row[column]) for column in columns)
        total += Counts(loads, loads - misses, *others)
    return total


def errors(model, hardware, caches):
    # A warm run may read nothing from DRAM, so its error is taken against the reads of L2.
    dram_scale = hardware.dram_reads if caches == "cold" else hardware.l2_reads
    return [
        model.l1_hit_rate - hardware.l1_hit_rate,
        model.l2_hit_rate - hardware.l2_hit_rate,
        percent(model.l2_reads - hardware.l2_reads, hardware.l2_reads),
        percent(model.dram_reads - hardware.dram_reads, dram_scale),
    ]
