"""Small kernels as Python generators, run a warp at a time and written as CSV traces.

A kernel takes a thread's number in the grid and yields that thread's instructions. As on a GPU,
the lanes at the lowest PC go first, so the others wait for them where a loop ends.
"""

import csv
from typing import NamedTuple

# Arrays, far enough apart to be told from one another.
A, B, C, D, E = (0x7F00_0000_0000 + (i << 32) for i in range(5))


class Op(NamedTuple):
    pc: int
    kind: str | None  # None touches no memory
    address: int = 0
    width: int = 4
    space: str = "global"
    opcode: str = ""


def load(pc, address, width=4, space="global"):
    return Op(pc, "load", address, width, space)


def store(pc, address, width=4, space="global"):
    return Op(pc, "store", address, width, space)


def atomic(pc, address, space="global", opcode=""):
    return Op(pc, "atomic", address, 4, space, opcode)


def barrier(pc):
    return Op(pc, "barrier", 0, 0)


def join(pc):
    return Op(pc, None)


def run_warp(threads):
    """Yields each instruction with the addresses of its active lanes."""
    waiting = {lane: op for lane, thread in threads.items() if (op := next(thread, None))}
    while waiting:
        first = min(waiting.values(), key=lambda op: op.pc)
        addresses = {lane: op.address for lane, op in waiting.items() if op.pc == first.pc}
        if first.kind:
            yield first, addresses
        waiting |= {lane: next(threads[lane], None) for lane in addresses}
        waiting = {lane: op for lane, op in waiting.items() if op}


def requests(kernel, blocks, threads, groups):
    for block in range(blocks):
        for warp in range((threads + 31) // 32):
            for group in groups:
                lanes = [lane for lane in group if warp * 32 + lane < threads]
                started = {lane: kernel(block * threads + warp * 32 + lane) for lane in lanes}
                yield from ((block, warp, *request) for request in run_warp(started))


def write(path, *kernels, blocks=4, threads=128, groups=(range(32),)):
    """A launch for each kernel. The `groups` of lanes run one after another, never rejoining."""
    with path.open("w", newline="") as file:
        out = csv.writer(file)
        out.writerow(
            ["launch", "kernel", "blocks", "threads", "block", "warp", "mask"] + list(Op._fields)
        )
        for launch, kernel in enumerate(kernels, 1):
            for block, warp, op, addresses in requests(kernel, blocks, threads, groups):
                mask = hex(sum(1 << lane for lane in addresses))
                listed = "" if op.kind == "barrier" else " ".join(map(hex, addresses.values()))
                out.writerow(
                    [launch, kernel.__name__, blocks, threads, block, warp, mask]
                    + list(op._replace(pc=hex(op.pc), address=listed, width=op.width or ""))
                )
    return path
