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
SETS = ["reference", "assorted", "stress", "held_out"]
POINT_TYPES = {"reference": 4, "assorted": 1, "stress": 2, "held_out": 6}
ACCEPTED = HERE / "accepted_errors.csv"
TOLERANCE = 0.05
PLOTTED = {
    "l1_hit_rate": "L1 load hit rate, %",
    "l2_hit_rate": "L2 read hit rate, %",
    "l2_reads": "L2 read sectors",
    "dram_reads": "DRAM sectors read",
}


@dataclass
class Counts:
    """Sectors, summed over a workload's launches."""

    l1_loads: float = 0
    l1_hits: float = 0
    l2_reads: float = 0
    l2_hits: float = 0
    dram_reads: float = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    @property
    def l1_hit_rate(self) -> float:
        return percent(self.l1_hits, self.l1_loads)

    @property
    def l2_hit_rate(self) -> float:
        return percent(self.l2_hits, self.l2_reads)


def percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0


def measured(path: Path) -> dict[tuple[str, str], Counts]:
    """The hardware's counts, by workload and start."""
    columns = [f"{unit}{hit}.sum" for unit in (L1_LOADS, L2_READS) for hit in ("", "_lookup_hit")]
    columns.append("dram__sectors_read.sum")
    sums = defaultdict(Counts)
    with path.open() as file:
        for row in csv.DictReader(file):
            sums[row["workload"], row["caches"]] += Counts(*(float(row[c]) for c in columns))
    return sums


def warpsight(*arguments: str | Path) -> str:
    done = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def predicted(trace: Path, caches: str, options: list[str]) -> Counts:
    start = ["--cold"] if caches == "cold" else []
    table = warpsight("analyze", trace, "--format", "csv", *start, *options)
    columns = "load_sectors l1_load_misses l2_read_sectors l2_read_hits dram_read_sectors".split()
    total = Counts()
    for row in csv.DictReader(table.splitlines()):
        loads, misses, *others = (int(row[column]) for column in columns)
        total += Counts(loads, loads - misses, *others)
    return total


def errors(model: Counts, hardware: Counts, caches: str) -> list[float]:
    # A warm run may read nothing from DRAM, so its error is taken against the reads of L2.
    dram_scale = hardware.dram_reads if caches == "cold" else hardware.l2_reads
    return [
        model.l1_hit_rate - hardware.l1_hit_rate,
        model.l2_hit_rate - hardware.l2_hit_rate,
        percent(model.l2_reads - hardware.l2_reads, hardware.l2_reads),
        percent(model.dram_reads - hardware.dram_reads, dram_scale),
    ]


@dataclass
class Result:
    workload: str
    caches: str
    model: Counts
    hardware: Counts

    @property
    def errors(self) -> list[float]:
        return errors(self.model, self.hardware, self.caches)


Sets = dict[tuple[str, str], list[Result]]  # by GPU and set
Means = dict[tuple[str, str, str], list[float]]  # by GPU, set and start


def reference_traces(folder: Path) -> Path:
    """Converts the Accel-Sim traces of the reference set, which are too large to keep here."""
    for trace in sorted((ROOT.parent / "shared/h100/traces").glob("*")):
        warpsight("import", trace, "-o", folder / f"{trace.name}.wst")
    return folder


def replay_set(counters: Path, traces: Path, gpu: str) -> list[Result]:
    return [
        Result(name, caches, predicted(traces / f"{name}.wst", caches, ["--gpu", gpu]), hardware)
        for (name, caches), hardware in measured(counters).items()
    ]


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|")


def print_results(title: str, results: list[Result]) -> None:
    print(f"\n### {title}\n")
    print_row("Workload", "Start", "L1 hit %", "error", "L2 hit %", "error", "L2 reads", "DRAM")
    print_row("---", "---", *["---:"] * 6)
    for r in results:
        l1, l2, reads, dram = (f"{round(error, 1) + 0:+.1f}" for error in r.errors)
        l1_rate, l2_rate = f"{r.hardware.l1_hit_rate:.1f}", f"{r.hardware.l2_hit_rate:.1f}"
        print_row(r.workload, r.caches, l1_rate, l1, l2_rate, l2, f"{reads}%", f"{dram}%")


def mean_errors(sets: Sets) -> Means:
    grouped = defaultdict(list)
    for (gpu, name), results in sets.items():
        for result in results:
            grouped[gpu, name, result.caches].append(map(abs, result.errors))
    return {key: list(map(fmean, zip(*rows, strict=True))) for key, rows in grouped.items()}


def print_means(means: Means) -> None:
    print("\n### Mean absolute errors\n")
    print_row("GPU", "Set", "Start", *ERRORS)
    print_row(*["---"] * 3, *["---:"] * len(ERRORS))
    for key, values in means.items():
        print_row(*key, *(f"{value:.2f}" for value in values))


def accept(means: Means) -> None:
    with ACCEPTED.open("w") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["gpu", "set", "caches", *ERRORS])
        writer.writerows([*key, *(f"{v:.2f}" for v in values)] for key, values in means.items())


def worsened(means: Means) -> list[str]:
    with ACCEPTED.open() as file:
        accepted = {(r["gpu"], r["set"], r["caches"]): r for r in csv.DictReader(file)}
    return [
        f"{' '.join(key)}: {name} rose from {accepted[key][name]} to {value:.2f}"
        for key, values in means.items()
        for name, value in zip(ERRORS, values, strict=True)
        if key in accepted and value > float(accepted[key][name]) + TOLERANCE
    ]


def plot(sets: Sets, path: Path) -> None:
    """Predicted against measured, for the H100."""
    series = {name: results for (gpu, name), results in sets.items() if gpu == "h100"}
    script = ["set terminal svg size 860,800 background 'white' font 'sans,13' noenhanced"]
    script += ["set multiplot layout 2,2; set size square; set key top left reverse Left"]
    script += ["set xlabel 'measured'; set ylabel 'predicted'"]
    for measure, title in PLOTTED.items():
        rate = measure.endswith("rate")
        script.append("unset logscale" if rate else "set logscale xy; set format xy '%.0s%c'")
        limits = "[0:100]" if rate else "[500:3e7]"
        points = ", ".join(f"'-' title '{name}' pt {POINT_TYPES[name]}" for name in series)
        script.append(f"set title '{title}'; plot {limits}{limits} {points}, x notitle lc 'gray'")
        for results in series.values():
            script += [
                f"{getattr(r.hardware, measure)} {getattr(r.model, measure)}" for r in results
            ]
            script.append("e")
    script.append("unset multiplot\n")
    with path.open("w") as file:
        subprocess.run(["gnuplot"], input="\n".join(script), stdout=file, text=True, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accept", action="store_true", help="hold later runs to these errors")
    parser.add_argument("--plot", type=Path, metavar="FILE.svg")
    args = parser.parse_args()
    sets = {}
    with tempfile.TemporaryDirectory() as scratch:
        reference = reference_traces(Path(scratch))
        for counters in sorted(path for name in SETS for path in HERE.glob(f"*/{name}.csv")):
            gpu, name = counters.parent.name, counters.stem
            traces = reference if name == "reference" else HERE / "traces" / name
            if any(traces.iterdir()):
                sets[gpu, name] = replay_set(counters, traces, gpu)
                print_results(f"{gpu}, {name}", sets[gpu, name])
            else:
                print(f"\nSkipped {gpu}, {name}: the traces in ../shared are absent.")
    means = mean_errors(sets)
    print_means(means)
    if args.plot:
        plot(sets, args.plot)
    if args.accept:
        accept(means)
    if complaints := worsened(means):
        sys.exit("\n".join(complaints))


if __name__ == "__main__":
    main()
