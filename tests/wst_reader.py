"""A second reader of .wst files, slow and plain, which follows docs/format.md and nothing else."""

import io
import struct
import subprocess
from collections import defaultdict
from dataclasses import dataclass, field

WRAP = 2**64
ENTRY_FIELDS = {
    1: "t",
    2: "tt" + "n" * 8,
    3: "nt",
    4: "nt",
    5: "tt",
    6: "t",
    7: "n" * 8 + "tt",
    8: "n" * 6 + "t",
    9: "n" * 21,
}


def unzigzag(code):
    return (code >> 1) ^ -(code & 1)


class Column(io.BytesIO):
    def number(self):
        value = shift = 0
        while True:
            [byte] = self.read(1)
            value |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                return value

    def signed(self):
        return unzigzag(self.number())

    def text(self):
        return self.read(self.number())[:-1].decode()

    def fields(self, kinds):
        return [self.text() if kind == "t" else self.number() for kind in kinds]

    def more(self):
        return self.tell() < len(self.getvalue())


@dataclass
class Slot:
    site: int = 0
    successor: int = 0
    gap: int = 0
    mask: int = 0
    base: int = 0
    entry_base: int = 0
    offset: int = 0
    strides: tuple = (0, 0, 5)
    step: list = field(default_factory=lambda: [0, 0])
    lanes: list = field(default_factory=lambda: [0] * 32)


class Frame:
    def __init__(self, content):
        columns = [Column(content.read(length)) for length in content.fields("n" * 8)]
        self.runs, self.controls, self.fields, self.masks, self.steps, self.times = columns[:6]
        self.sizes, self.bits = columns[6], int.from_bytes(columns[7].read(), "little")
        self.slots, self.mask, self.time = [Slot()], 2**32 - 1, 0

    def delta(self, shift):
        [size] = self.sizes.read(1)
        if size == 0:
            return 0
        self.bits, low = divmod(self.bits, 1 << size - 1)
        return unzigzag((1 << size - 1) + low) << shift

    def strided(self, control, slot, before, entry, lanes):
        if control & 128:
            slot.strides = (self.fields.signed(), self.fields.signed(), self.fields.number())
        origin, rule = slot.entry_base if entry else slot.base, control >> 4 & 3
        base = origin + (self.steps.signed() if rule == 2 else slot.step[entry])
        base = before.base + slot.offset if rule == 1 else base
        slot.step[entry], slot.offset, slot.base = base - origin, base - before.base, base
        slot.entry_base = base if entry else slot.entry_base
        lane_stride, row_stride, shift = slot.strides
        return [base + i % (1 << shift) * lane_stride + (i >> shift) * row_stride for i in lanes]

    def listed(self, control, slot, before, entry, lanes):
        rule, first = control >> 4 & 3, lanes[0]
        if rule == 3:
            shift, addresses = self.fields.number(), [slot.lanes[first]]
            for i in lanes:
                origin = addresses[-1] if control & 128 else slot.lanes[i]
                addresses.append(origin + self.delta(shift))
            del addresses[0]
        elif rule == 1:
            addresses = [before.lanes[i] + slot.offset for i in lanes]
        else:
            step = self.steps.signed() if rule == 2 else slot.step[entry]
            addresses = [slot.lanes[i] + step for i in lanes]
        slot.step[entry] = addresses[0] - slot.lanes[first]
        slot.offset = addresses[0] - before.lanes[first]
        for i, address in zip(lanes, addresses, strict=True):
            slot.lanes[i] = address
        return addresses

    def run(self, count, timed):
        before, seen = self.slots[0], set()
        for control in self.controls.read(count):
            if control & 1:
                before.successor = self.fields.number() or len(self.slots)
                if before.successor == len(self.slots):
                    self.slots.append(Slot(site=self.fields.number()))
            slot, entry = self.slots[before.successor], before.successor not in seen
            seen.add(before.successor)
            slot.gap = self.fields.number() if control & 2 else slot.gap
            self.mask = slot.mask if control & 4 else self.mask
            self.mask ^= int.from_bytes(self.masks.read(4), "little") if control & 8 else 0
            slot.mask = self.mask
            lanes = [i for i in range(32) if self.mask >> i & 1]
            decode = self.listed if control & 64 else self.strided
            addresses = [a % WRAP for a in decode(control, slot, before, entry, lanes)]
            self.time = (self.time + (self.times.signed() if timed else 0)) % WRAP
            yield {
                "site": slot.site,
                "gap": slot.gap,
                "mask": self.mask,
                "time": self.time,
                "addresses": addresses,
            }
            before = slot


def content_of(data, offset, length, kind):
    """Of one frame, which is all that a small trace's index or catalog takes."""
    frame = data[offset : offset + length]
    content = subprocess.run(["zstd", "-dc"], input=frame, capture_output=True, check=True).stdout
    assert content[:1] == kind
    return Column(content[1:])


def read_warps(data, launch):
    index, end, warps = content_of(data, launch[4], launch[5], b"I"), 0, defaultdict(list)
    for _ in range(index.number()):
        offset, length = end + index.number(), index.number()
        frame, end, warp = Frame(content_of(data, offset, length, b"R")), offset + length, -1
        while frame.runs.more():
            skipped, _sm, count = frame.runs.fields("nnn")
            warp += skipped + 1
            warps[warp] += frame.run(count, launch[19] & 1)
    return dict(sorted(warps.items()))


def read(path):
    """Each launch as its kernel's name, its PCs by site, and its records by warp number."""
    data = path.read_bytes()
    assert data[8:24] == b"warpsight\r\n\x1a\1\0\0\0"
    catalog, entries = content_of(data, *struct.unpack("<QQ", data[-16:]), b"C"), defaultdict(list)
    while catalog.more():
        tag = catalog.number()
        entries[tag].append(catalog.fields(ENTRY_FIELDS[tag]))
        if tag == 9:
            catalog.fields("nnt" * entries[tag][-1][-1])
    for launch in sorted(entries[9]):
        pcs = {site[1]: site[2] for site in entries[7] if site[0] == launch[7]}
        yield entries[6][launch[7]][0], pcs, read_warps(data, launch)
