"""How `import` and `analyze` scale, on three shapes of trace that strain them differently.

Each must stay under 1 GB, and ten times the input may take at most 11 times the CPU time.
`import` is fed Accel-Sim text; `analyze` replays what `generate` makes.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from measure import Scoreboard

PROGRAM = os.environ.get("WARPSIGHT", str(Path(__file__).parent.parent / "build/warpsight"))
MEMORY_LIMIT_MB = 1000
GROWTH_LIMIT = 11
WARPS = 8
RUN_LENGTH = 125  # records of a warp in an ordinary block
RECORDS_PER_LAUNCH = WARPS * RUN_LENGTH
LONG_BLOCKS = 4
RUN = "".join(
    f"0010 ffffffff 1 R2 LDG.E 1 R2 4 1 {0x7F0000000000 + 128 * i:#x} 4\n"
    for i in range(RUN_LENGTH)
)


def accelsim_kernel(blocks: int, runs_per_warp: int) -> Iterator[str]:
    """Yields a kernel's text, in pieces."""
    yield (
        f"-kernel name = scale\n-grid dim = ({blocks},1,1)\n-block dim = ({32 * WARPS},1,1)\n"
        "-accelsim tracer version = 3\n\n#traces format\n"
    )
    for block in range(blocks):
        yield f"#BEGIN_TB\nthread block = {block},0,0\n"
        for warp in range(WARPS):
            yield f"warp = {warp}\ninsts = {runs_per_warp * RUN_LENGTH}\n"
            yield from (RUN for _ in range(runs_per_warp))
        yield "#END_TB\n"


def cost_of(*arguments: str | int | Path, feed: Iterable[str] = ()) -> tuple[float, float]:
    """CPU seconds and peak megabytes of one command."""
    command = [PROGRAM, *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, bufsize=1 << 20, **pipes) as child:
        child.stdin.writelines(feed)
        child.stdin.close()
        messages = child.stderr.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)}: {messages}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def import_cost(shape: str, size: int, folder: Path) -> tuple[float, float]:
    output = ("-o", folder / "imported.wst")
    if shape == "launches":
        (folder / "kernel-1.traceg").write_text("".join(accelsim_kernel(1, 1)))
        (folder / "kernelslist.g").write_text("kernel-1.traceg\n" * size)
        return cost_of("import", folder / "kernelslist.g", *output)
    runs = size // RECORDS_PER_LAUNCH
    layout = (runs, 1) if shape == "records" else (LONG_BLOCKS, runs // LONG_BLOCKS)
    return cost_of("import", "-", *output, feed=accelsim_kernel(*layout))


def analyze_cost(shape: str, size: int, folder: Path) -> tuple[float, float]:
    records = RECORDS_PER_LAUNCH if shape == "launches" else size
    options = {"launches": ("--iterations", size), "long-blocks": ("--blocks", LONG_BLOCKS)}
    trace = folder / "generated.wst"
    cost_of(
        "generate", f"stream:elements={records * 32 // 3}", *options.get(shape, ()), "-o", trace
    )
    return cost_of("analyze", trace, "--format", "json")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=10**9)
    parser.add_argument("--launches", type=int, default=20_000)
    parser.add_argument("--long-blocks", type=int, default=10**8, help="records in 4 blocks")
    sizes = {name.replace("_", "-"): size for name, size in vars(parser.parse_args()).items()}
    board = Scoreboard()
    for name, cost in (("import", import_cost), ("analyze", analyze_cost)):
        for shape, size in sizes.items():
            board.heading(f"{name}, {shape}: {size:,}")
            with tempfile.TemporaryDirectory() as folder:
                tenth, _ = cost(shape, size // 10, Path(folder))
                seconds, megabytes = cost(shape, size, Path(folder))
            board.figure("CPU time", seconds, "s")
            board.figure("over a tenth of the input", seconds / tenth, "x", at_most=GROWTH_LIMIT)
            board.figure("peak memory", megabytes, "MB", at_most=MEMORY_LIMIT_MB)
    return 1 if board.missed else 0


if __name__ == "__main__":
    sys.exit(main())
