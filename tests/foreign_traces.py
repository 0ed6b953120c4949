"""Small traces in other tools' formats, for tests and as seeds for the fuzzers."""

import io
import struct
import tarfile

BASE = 0x7F3A10000000
SMEM_BASE = 0x7F5200000000
LOCAL_BASE = 0x7F511D000000
EXIT = "00f0 ffffffff 0 EXIT 0 0 0"
# One of each encoding, with an immediate after the addresses.
INSTRUCTIONS = [
    "0010 ffffffff 1 R1 MOV 0 0 0",
    f"0040 0000000f 1 R4 LDG.E 1 R2 4 1 {BASE:#x} 4 0",
    f"0050 00000025 0 STG.E.64 2 R2 R6 8 2 {BASE + 256:#x} 64 -128 7",
    f"0060 00000006 1 R4 LD.E.S8 1 R2 4 0 {BASE:#x} {SMEM_BASE + 16:#x} 0",
    "0070 ffffffff 0 BAR.SYNC.DEFER_BLOCKING 0 0 0",
    EXIT,
]
BULK_COPY = f"0080 00000001 0 UTMALDG.2D 0 16 0x400 0 64 16 4 {BASE:#x} 5 16 16 80 0 0 NoVal"
ASYNC_COPY = [
    "0120 ffffffff 0 LDGSTS.E.BYPASS.128 2 R9 R2 16 1 0x400 16 0",
    f"0120 ffffffff 0 LDGSTS.E.BYPASS.128 2 R9 R2 16 1 {BASE:#x} 16 0",
]


def header(name="k", grid="2,1,1", block="64,1,1", version="5", binary=90):
    return (
        f"-kernel name = {name}\n-kernel id = 1\n-grid dim = ({grid})\n-block dim = ({block})\n"
        f"-shmem = 0\n-nregs = 16\n-binary version = {binary}\n-cuda stream id = 0\n"
        f"-shmem base_addr = {SMEM_BASE:#018x}\n-local mem base_addr = {LOCAL_BASE:#018x}\n"
        f"-accelsim tracer version = {version}\n\n#traces format = PC mask [mem_addresses]\n\n"
    )


def grouped(lines, blocks=2, warps=1, columns="", **fields):
    """Each warp of each block runs `lines`. `columns` may use {block} and {warp}."""
    text = header(**fields)
    for block in range(blocks):
        text += f"#BEGIN_TB\n\nthread block = {block},0,0\n\n"
        for warp in range(warps):
            text += f"warp = {warp}\ninsts = {len(lines)}\n"
            text += "".join(f"{columns.format(block=block, warp=warp)}{line} \n" for line in lines)
        text += "\n#END_TB\n"
    return text


def raw(lines, blocks=2, warps=1, columns="", **fields):
    return header(**fields) + "".join(
        f"{block} 0 0 {warp} {columns}{line} \n"
        for line in lines
        for warp in range(warps)
        for block in reversed(range(blocks))
    )


def stored_frame(data):
    """A zstd frame of one uncompressed block, with no checksum."""
    return b"\x28\xb5\x2f\xfd\x00\x58" + (len(data) << 3 | 1).to_bytes(3, "little") + data


def tracez(lines, blocks=2, warps=1, dictionary=b"", compress=stored_frame):
    chunks = [lines[i : i + 4] for i in range(0, len(lines), 4)]
    data = header().encode() + b"\0" + struct.pack("<II", len(dictionary), 4) + dictionary
    index = struct.pack("<I", blocks)
    for block in range(blocks):
        index += struct.pack("<11I", block, *[0] * 9, warps)
        for _ in range(warps):
            index += struct.pack("<IIQ", len(lines), len(chunks), len(data))
            data += struct.pack("<II", len(lines), len(chunks))
            for chunk in chunks:
                frame = compress("\n".join(chunk).encode())
                data += struct.pack("<I", len(frame)) + frame
                index += struct.pack("<I", len(chunk))
    return data + index + struct.pack("<Q", len(data))


def lanes(addresses):
    return "".join(f"{address:#018x} " for address in [*addresses, *[0] * 32][:32])


def launch_line(number, name="k"):
    return (
        f"MEMTRACE: CTX 0x55c5d61f1670 - LAUNCH - Kernel pc 0x7fba8f7c1100 - Kernel name {name}"
        f" - grid launch id {number} - grid size 2,1,1 - block size 64,1,1 - nregs 10 - shmem 0"
        " - cuda stream id 0\n"
    )


def access_line(number, addresses, opcode="LDG.E", block=0, warp=0):
    return (
        f"MEMTRACE: CTX 0x55c5d61f1670 - grid_launch_id {number} - CTA {block},0,0 - warp {warp}"
        f" - {opcode} - {lanes(addresses)}\n"
    )


OLD_MEM_TRACE = (
    "Kernel f(int - x) - grid size 2,1,1 - block size 64,1,1 - nregs 10 - shmem 0"
    f" - cuda stream id 0\nCTA 1,0,0 - warp 37 - LDG.E.64 - {lanes([BASE, 0, BASE + 16])}\n"
)
FORKED_MEM_TRACE = (
    "MEMTRACE: CTX 0x1 - SM_id 3 - grid_launch_id 0 - CTA 1,0,0 - warp 6 - STG.E - pc 144 - Size 8"
    " - MREF per threads(threadidx,data,address) : "
    + "".join(f"Thread{i},{7:#018x},{BASE + 8 * i:#018x} " for i in range(32))
    + "\n"
)
PPT_GPU = {
    "app_config.py": 'kernel_1 = {\n\t"kernel_name"\t: "k",\n\t"num_registers"\t: 18,\n'
    '\t"grid_size"\t: 2,\n\t"block_size"\t: 64\n}\n',
    "memory_traces/kernel_1_block_1.mem": f"\n=====\nLDG.E {BASE:#x} {BASE + 4:#x} "
    f"\n=====\nSTG.E \n=====\nSTG.E.U8 0x843 {BASE:#x} 0x3fe1000000000000 ",
}
DIN = "2 400000\n0 1002 a comment\n1 2000\n3 3000\n4 0\n"
EXTENDED_DIN = "i 400000 4\nr 0x1002 a\tnote\nW 2000 1\nm 3000 4\nv 0 0\n"
LACKEY = (
    "==7== Lackey, an example Valgrind tool\nI  0401ab70,3\n L 1ffefff8,8\nhello\nI  0401ab73,5\n"
)
LACKEY += "I  0401ab78,2\n M 04020000,4\n S 04020010,2\n==7== \n"
CSV_OF_LANES = (
    "launch,kernel,block,warp,lane,pc,kind,width,address\n"
    "1,scale,0,0,0,0x40,load,4,0x1000\n1,scale,0,0,1,0x40,load,4,0x1004\n"
    "1,scale,0,0,0,0x40,load,4,0x2000\n1,scale,1,1,5,0x50,store,8,12288\n"
    '2,"sum<a, b>",0,0,0,0x40,atomic,4,0x1000\n'
)
CSV_OF_REQUESTS = (
    "opcode,hints,space,sm,mask,stride,address\nLDG.E.64,read_only,,3,0x0000000a,-8,0x1000\n"
    "STS,,smem,,,,0 4 64\nBAR.SYNC,,,,,,\n"
)


def oracle_general(ids):
    return b"".join(struct.pack("<IQIq", 1, number, 512, -1) for number in ids)


def tar(files, mode="w"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode, format=tarfile.GNU_FORMAT) as archive:
        for name, content in files.items():
            data = as_bytes(content)
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content
