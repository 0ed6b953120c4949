"""Times `capture` on a GPU, to a finished file. Usage: speed.py BUILD [FOLDER FOR THE TRACES]

The scattered trace takes 21 GB. Without a folder, the traces go to TMPDIR and are deleted.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
from measure import Scoreboard, measure

BUILD = Path(sys.argv[1])
LOAD = BUILD / "bench/capture/load"
CORES = len(os.sched_getaffinity(0))


def capture(trace: Path, *options: str) -> list:
    trace.unlink(missing_ok=True)
    return [BUILD / "warpsight", "capture", "-o", trace, *options, "--"]


def as_seen_inside(prefix: list, work: str, count: int) -> tuple[float, int]:
    """The program's own account: its seconds of work, and the bytes in use on the GPU."""
    command = [*prefix, LOAD, work, str(count)]
    seconds, used = subprocess.run(command, capture_output=True, check=True).stdout.split()
    return float(seconds), int(used)


def sustained(board: Scoreboard, folder: Path, work: str, records: int, target: int) -> None:
    cost = measure([*capture(folder / f"{work}.wst"), LOAD, work, records], CORES)
    name = f"{work}, {records // 10**6:,} M records"
    board.figure(name, records / cost.seconds / 1e6, "M/s", at_least=target)
    board.figure(f"{name}: host memory", cost.peak_bytes / 1e9, "GB", at_most=2)


def overheads(board: Scoreboard, trace: Path) -> None:
    one_launch = [LOAD, "launches", 1]
    fixed = measure([*capture(trace), *one_launch], CORES).seconds
    board.figure("fixed cost", fixed - measure(one_launch, CORES).seconds, "s", at_most=1)
    seconds, used = as_seen_inside(capture(trace), "launches", 10_000)
    board.figure("each small launch, of 10,000", seconds * 100, "us")
    alone, used_alone = as_seen_inside([], "regular", 10**10)
    board.figure("extra device memory", (used - used_alone) / 1e9, "GB", at_most=2)
    untraced, _ = as_seen_inside(capture(trace, "--kernel", "none"), "regular", 10**10)
    board.figure("launches that are not chosen", untraced / alone, "x as long", at_most=1.2)


def main() -> int:
    board = Scoreboard()
    board.heading(f"capture on {CORES} cores")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[2] if len(sys.argv) > 2 else scratch)
        overheads(board, Path(scratch) / "small.wst")
        sustained(board, folder, "regular", 120 << 23, 50)
        sustained(board, folder, "scattered", 24 << 23, 10)
    return int(board.missed > 0)


sys.exit(main())
