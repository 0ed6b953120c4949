"""A synthetic input of about 30 MB for each reader: a mix of strided and scattered accesses."""

import random
import struct
from collections.abc import Callable, Iterator
from pathlib import Path

BASE = 0x7F3A10000000
BLOCKS = 64
# A sample of this size is written again and again. It is larger than a frame of a .wst file, so
# that the repeats do not make compression easier.
SAMPLE = 20_000
BYTES = 30_000_000


def addresses() -> list[int]:
    scattered = random.Random(1)
    return [BASE + 4 * (scattered.getrandbits(24) if i % 4 == 0 else i) for i in range(SAMPLE)]


def requests() -> Iterator[tuple[int, int, list[int]]]:
    """A block, a warp and its lanes' addresses."""
    scattered = random.Random(2)
    for i in range(SAMPLE // 4):
        words = [scattered.getrandbits(24) if i % 4 == 0 else 32 * i + lane for lane in range(32)]
        yield i % BLOCKS, i // BLOCKS % 8, [BASE + 4 * word for word in words]


def spaced(numbers: list[int], form: str = "#x") -> str:
    return "".join(f"{number:{form}} " for number in numbers)


def accelsim() -> tuple[str, str]:
    lines = []
    for block, warp, lanes in requests():
        start = f"{block} 0 0 {warp}"
        lines += [f"{start} 00{pc}0 ffffffff 1 R2 IMAD 2 R2 R3 0 0 \n" for pc in range(6)]
        operands = f"1 {lanes[0]:#x} 4 " if lanes[1] == lanes[0] + 4 else f"0 {spaced(lanes)}"
        lines.append(f"{start} 0060 ffffffff 1 R4 LDG.E 1 R2 4 {operands}0 \n")
    header = f"-kernel name = k\n-grid dim = ({BLOCKS},1,1)\n-block dim = (256,1,1)\n"
    return header, "".join(lines)


def mem_trace() -> tuple[str, str]:
    return "", "".join(
        f"MEMTRACE: CTX 0x1 - grid_launch_id 0 - CTA {block},0,0 - warp {warp} - LDG.E - "
        f"{spaced(lanes, '#018x')}\n"
        for block, warp, lanes in requests()
    )


def ppt_gpu() -> tuple[str, str]:
    return "", "".join(f"\n=====\nLDG.E {spaced(lanes)}" for _, _, lanes in requests())


def lanes_as_csv() -> tuple[str, str]:
    return "block,warp,lane,pc,kind,width,address\n", "".join(
        f"{block},{warp},{lane},0x60,load,4,{address:#x}\n"
        for block, warp, lanes in requests()
        for lane, address in enumerate(lanes)
    )


def scalar(line: Callable[[int], str]) -> tuple[str, str]:
    return "", "".join(map(line, addresses()))


def write_all(folder: Path) -> dict[str, Path]:
    texts = {
        "accelsim": accelsim(),
        "mem_trace": mem_trace(),
        "ppt-gpu": ppt_gpu(),
        "csv": lanes_as_csv(),
        "dinero": scalar(lambda address: f"i 400000 4\nr {address:x} 4\n"),
        "lackey": scalar(lambda address: f"I  00400000,4\n L {address:x},4\n"),
        "txt": scalar(lambda address: f"{address - BASE}\n"),
    }
    parts = {name: (header.encode(), body.encode()) for name, (header, body) in texts.items()}
    records = (struct.pack("<IQIq", 0, address - BASE, 1, -1) for address in addresses())
    parts["oracleGeneral"] = (b"", b"".join(records))
    paths = {name: folder / f"input.{name}" for name in parts}
    for name, (header, body) in parts.items():
        paths[name].write_bytes(header + body * (BYTES // len(body)))
    return paths
