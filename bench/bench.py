"""Speed and memory against their targets. docs/performance.md describes the method.

Usage: bench.py BUILD [PART...]
"""

import csv
import io
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import formats
from measure import Command, Cost, Scoreboard, measure

ROOT = Path(__file__).resolve().parent.parent
REFERENCE = ROOT.parent / "shared/h100/traces"
BFS = ROOT.parent / "shared/corpus/accelsim/v3-bfs-sm70/kernelslist.g"
SAMPLES = sorted((ROOT / "traces/samples").glob("*.wst"))
HELD_OUT = sorted((ROOT / "bench/hardware/traces/held_out").glob("*.wst"))
CORES = len(os.sched_getaffinity(0))

GENERATED = [
    "stream:elements=16M",
    "strided:elements=4M,stride=5",
    "stencil:width=3000,height=2000",
    "random:elements=2M,table=64M",
    "embedding-bag:bags=16K",
    "spmv:vertices=256K",
    "pagerank:vertices=128K,skew=50",
]
LARGE = ["pagerank:vertices=1M --iterations 4", "stream:elements=256M"]
DINERO = (
    "dineroIV -informat b -l1-dsize 256k -l1-dbsize 128 -l1-dsbsize 32 -l1-dassoc 16 -l1-dwback n "
    "-l2-usize 32m -l2-ubsize 128 -l2-usbsize 32 -l2-uassoc 16"
)
SWEPT_SIZES = ",".join(f"{16 * step}K" for step in range(1, 17))
# Each with the most LRU replays that it may cost.
COMMANDS = {
    "analyze": None,
    "analyze --policy belady": 4,
    "analyze --policy lru --by pc": 1.3,
    "compare": 4,
    "divergence": 2,
    "locality": 6,
    "graph": 6,
    f"sweep --set l1.size={SWEPT_SIZES}": 12,
    "analyze --policy lru --by array": None,
    "advise": None,
    "check": None,
}


@dataclass
class Bench:
    build: Path
    scratch: Path
    board: Scoreboard

    def __post_init__(self) -> None:
        self.program = self.build / "warpsight"
        self.sets = {"generated": [self.generate(spec) for spec in GENERATED], "held-out": HELD_OUT}
        if REFERENCE.is_dir():
            self.sets["reference"] = [self.convert(path) for path in sorted(REFERENCE.iterdir())]

    def output(self, *arguments: str | Path) -> str:
        done = subprocess.run(
            [self.program, *arguments], check=True, capture_output=True, text=True
        )
        return done.stdout

    def generate(self, spec: str) -> Path:
        path = self.scratch / f"{spec}.wst"
        if not path.exists():
            self.output("generate", *spec.split(), "-o", path)
        return path

    def convert(self, source: Path) -> Path:
        path = self.scratch / f"{source.name}.wst"
        self.output("import", source, "-o", path)
        return path

    def names(self, topic: str) -> list[str]:
        listing = csv.reader(io.StringIO(self.output("list", topic, "--format", "csv")))
        return [row[0] for row in listing][1:]

    def cost(self, command: str, traces: list[Path], cores: int = 1) -> Cost:
        name, *options = command.split()
        runs = (measure([self.program, name, trace, *options], cores) for trace in traces)
        return sum(runs, Cost())

    def in_replays(self, commands: dict[str, float | None], sets: dict[str, list[Path]]) -> None:
        for name, traces in sets.items():
            self.board.heading(f"Cost in LRU replays, one core: {name} traces")
            unit = self.cost("analyze --policy lru", traces).seconds
            for command, most in commands.items():
                ratio = self.cost(command, traces).seconds / unit
                self.board.figure(command[:54], ratio, "replays", at_most=most)

    def peer_input(self, form: str, trace: Path, path: Path) -> int:
        tool: Command = [self.build / "bench/peer_input", form, trace, path]
        return int(subprocess.run(list(map(str, tool)), check=True, capture_output=True).stdout)


def dinero(b: Bench) -> None:
    for name, traces in b.sets.items():
        b.board.heading(f"analyze against Dinero IV, one core: {name} traces")
        ours, theirs, sectors = Cost(), Cost(), 0
        for trace in traces:
            sectors += b.peer_input("dinero", trace, b.scratch / "sectors")
            ours += b.cost("analyze", [trace])
            if shutil.which("dineroIV"):
                theirs += measure(DINERO.split(), stdin=b.scratch / "sectors")
        b.board.figure("warpsight", sectors / ours.seconds / 1e6, "M sectors/s")
        b.board.figure("warpsight's peak memory", ours.peak_bytes / 1e6, "MB", at_most=512)
        if theirs.seconds:
            b.board.figure("Dinero IV", sectors / theirs.seconds / 1e6, "M sectors/s")
            b.board.figure(
                "warpsight over Dinero IV", theirs.seconds / ours.seconds, "x", at_least=5
            )
        else:
            b.board.skip("Dinero IV", "dineroIV is not on PATH")


def libcachesim(b: Bench) -> None:
    b.board.heading("--policy belady against libCacheSim's with 8,192 sectors, one core")
    if not shutil.which("cachesim"):
        b.board.skip("libCacheSim", "cachesim is not on PATH")
        return
    # libCacheSim starts with a smaller hash table under the second name. It gets the better time.
    paths = [b.scratch / "sectors.oracleGeneral", b.scratch / "data/trace.oracleGeneral.bin"]
    paths[1].parent.mkdir()
    paths[1].symlink_to(paths[0])
    options = ["oracleGeneral", "belady", "8192", "--ignore-obj-size", "1"]
    for name, traces in b.sets.items():
        ours, theirs = 0.0, 0.0
        for trace in traces:
            b.peer_input("oracle", trace, paths[0])
            theirs += min(measure(["cachesim", p, *options], cwd=b.scratch).seconds for p in paths)
            ours += b.cost("analyze --policy belady", [trace]).seconds
        b.board.figure(f"{name} traces", theirs / ours, "x", at_least=5)


def accelsim(b: Bench) -> None:
    b.board.heading("analyze against Accel-Sim, one core")
    options = shlex.split(os.environ.get("ACCELSIM_OPTIONS", ""))
    sources = [Path(path) for path in shlex.split(os.environ.get("ACCELSIM_TRACES", ""))] or [BFS]
    if not (shutil.which("accel-sim.out") and options and sources[0].exists()):
        b.board.skip("Accel-Sim", "needs accel-sim.out on PATH, and ACCELSIM_OPTIONS")
        return
    for source in sources:
        theirs = measure(["accel-sim.out", "-trace", source, *options], cwd=b.scratch)
        ours = b.cost("analyze --gpu h100", [b.convert(source)])
        work = f"{source.parent.name}, which Accel-Sim runs in {theirs.seconds:.0f} s"
        b.board.figure(work, theirs.seconds / ours.seconds, "x", at_least=3000)


def threads(b: Bench) -> None:
    for spec in LARGE:
        b.board.heading(f"analyze on more cores: {spec}")
        large = [b.generate(spec)]
        one = b.cost("analyze", large)
        b.board.figure("peak memory", one.peak_bytes / 1e6, "MB", at_most=512)
        for cores, least in [(2, 1.6), (16, 8)]:
            if cores > CORES:
                b.board.skip(f"{cores} cores", f"this machine has {CORES}")
                continue
            ratio = one.seconds / b.cost("analyze", large, cores).seconds
            b.board.figure(f"{cores} cores over one", ratio, "x", at_least=least)


def commands(b: Bench) -> None:
    b.in_replays(COMMANDS, b.sets)


def modules(b: Bench) -> None:
    options = [f"--policy {name}" for name in b.names("policies")]
    options += [f"--schedule {name}" for name in b.names("schedules") if name != "recorded"]
    options += [f"--what-if {name}" for name in b.names("what-ifs")]
    b.in_replays({f"analyze {option}": None for option in options}, {"sample": SAMPLES})


def readers(b: Bench) -> None:
    b.board.heading("import, two cores")
    imported = b.scratch / "imported.wst"
    if REFERENCE.is_dir():
        ours = sum(
            measure([b.program, "import", p, "-o", imported], 2).seconds
            for p in REFERENCE.iterdir()
        )
        xz = measure(["xz", "-t", "-T1", *REFERENCE.glob("*/*.xz")]).seconds
        b.board.figure("Accel-Sim text in xz, over `xz -t`", ours / xz, "x", at_most=1.5)
    for name, path in formats.write_all(b.scratch).items():
        seconds = measure(
            [b.program, "import", path, "--input-format", name, "-o", imported], 2
        ).seconds
        b.board.figure(name, path.stat().st_size / seconds / 1e6, "MB/s")


def outputs(b: Bench) -> None:
    b.board.heading("Output forms, one core: 65,536 rows of analyze --by block")
    trace, saved = b.sets["generated"][:1], b.scratch / "saved.h5"
    unit = b.cost("analyze", trace).seconds
    for form in ["--format text", "--format csv", "--format json", f"-o {saved}"]:
        ratio = b.cost(f"analyze --by block {form}", trace).seconds / unit
        b.board.figure(form.replace(str(saved), saved.name), ratio, "replays")


def latency(b: Bench) -> None:
    b.board.heading("Waiting time, all cores")
    many = b.generate("stream:elements=64 --iterations 20000")
    slowest = max(b.cost("info", [trace], CORES).seconds for trace in [many, *b.sets["generated"]])
    b.board.figure(
        "info, the slowest, with 20,000 launches among them", slowest * 1e3, "ms", at_most=20
    )
    tiny = b.cost("analyze", [b.generate("stream:elements=1K")], CORES)
    b.board.figure("analyze on a tiny trace", tiny.seconds * 1e3, "ms", at_most=50)
    slowest = max(b.cost(f"report -o {b.scratch}/r.html", [s], CORES).seconds for s in SAMPLES)
    b.board.figure("report on the slowest sample", slowest, "s", at_most=3)


def main() -> int:
    parts = [dinero, libcachesim, accelsim, threads, commands, modules, readers, outputs, latency]
    by_name = {part.__name__: part for part in parts}
    chosen = sys.argv[2:] or list(by_name)
    if unknown := set(chosen) - set(by_name):
        sys.exit(f"unknown part {', '.join(unknown)}. Known: {', '.join(by_name)}")
    board = Scoreboard()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(sys.argv[1]).resolve(), Path(scratch), board)
        for name in chosen:
            by_name[name](bench)
    print(f"\n{board.missed} targets missed")
    return 1 if board.missed else 0


if __name__ == "__main__":
    sys.exit(main())
