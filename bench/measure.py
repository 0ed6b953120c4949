"""Times whole processes, and prints figures beside their targets."""

import os
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path | int]
RUNS = 3
LONG_SECONDS = 2.0  # a run this long is steady enough to be made once


@dataclass
class Cost:
    seconds: float = 0.0
    peak_bytes: int = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.seconds + other.seconds, max(self.peak_bytes, other.peak_bytes))


def run_once(command: Command, cores: int, stdin: Path | None, cwd: Path | None) -> Cost:
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[-cores:])
    with open(stdin or os.devnull, "rb") as source:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=source,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            cwd=cwd,
        )
        complaints = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    os.sched_setaffinity(0, allowed)
    if process.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{complaints.decode()}")
    return Cost(seconds, usage.ru_maxrss * 1024)


def measure(
    command: Command, cores: int = 1, stdin: Path | None = None, cwd: Path | None = None
) -> Cost:
    """The quickest of a few runs by the wall clock, on so many cores."""
    costs = [run_once(command, cores, stdin, cwd)]
    while len(costs) < RUNS and costs[0].seconds < LONG_SECONDS:
        costs.append(run_once(command, cores, stdin, cwd))
    return min(costs, key=lambda cost: cost.seconds)


class Scoreboard:
    def __init__(self) -> None:
        self.missed = 0

    def heading(self, text: str) -> None:
        print(f"\n{text}", flush=True)

    def skip(self, work: str, reason: str) -> None:
        print(f"  {work:<56}skipped: {reason}", flush=True)

    def figure(
        self,
        work: str,
        value: float,
        unit: str,
        at_least: float | None = None,
        at_most: float | None = None,
    ) -> None:
        met = (at_least is None or value >= at_least) and (at_most is None or value <= at_most)
        self.missed += not met
        target = f"at least {at_least:g}" if at_least else f"at most {at_most:g}" if at_most else ""
        verdict = "" if met else ": MISSED"
        print(f"  {work:<56}{value:>9.2f} {unit:<12}{target}{verdict}".rstrip(), flush=True)
