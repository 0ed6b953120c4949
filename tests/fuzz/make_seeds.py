"""Writes each fuzzer's first inputs to FOLDER/TARGET/."""

import gzip
import lzma
import shutil
import sys
from pathlib import Path

import foreign_traces as f
from test_gpgpusim_config import CONFIG

ROOT = Path(__file__).resolve().parents[2]
EVERY_LINE = [f.BULK_COPY, *f.ASYNC_COPY, "0090 0000ffff 1 R4 LDL.64 1 R1 8 1 0xfffbd0 0 0"]
EVERY_LINE += f.INSTRUCTIONS
KERNEL = f.grouped(f.INSTRUCTIONS, blocks=1)
LIST = "MemcpyHtoD,0x7f3a10000000,4096\nkernel-1.traceg\n"


def short_tar(files):
    """Without the padding at its end, which would dilute the mutations."""
    return f.tar(files).rstrip(b"\0") + bytes(1536)


FOLDER = short_tar({"t/kernelslist.g": LIST, "t/kernel-1.trace": KERNEL})
SEEDS = {
    "accelsim": [
        f.grouped(EVERY_LINE, blocks=1),
        f.raw(EVERY_LINE, blocks=1, columns="0 0 0 0 0 0 0 5 9 12 "),
        f.tracez(EVERY_LINE, blocks=1),
        FOLDER,
    ],
    "mem_trace": [
        f.launch_line(1) + f.access_line(0, [f.BASE, 8]) + f.access_line(0, [0, 4], "LDS", warp=9),
        f.OLD_MEM_TRACE,
        f.FORKED_MEM_TRACE,
    ],
    "ppt_gpu": [short_tar(f.PPT_GPU), f.PPT_GPU["memory_traces/kernel_1_block_1.mem"]],
    "csv": [f.CSV_OF_LANES, f.CSV_OF_REQUESTS],
    "scalar": [f.DIN, f.EXTENDED_DIN, f.LACKEY, "7\n0x10\n010\n", f.oracle_general([5, 1 << 63])],
    "container": [
        gzip.compress(f.DIN.encode(), 0),
        lzma.compress(f.LACKEY.encode(), check=lzma.CHECK_NONE, preset=0),
        f.stored_frame(FOLDER),
        short_tar({"a/b": f.stored_frame(f.CSV_OF_LANES.encode())}),
        short_tar({"kernel-2.trace": KERNEL, "kernel-10.trace": KERNEL}),
        f.OLD_MEM_TRACE,
    ],
    "wst": [f.grouped(EVERY_LINE, warps=2), FOLDER, f.CSV_OF_LANES],
    "graph": [
        "c a graph\np sp 3 2\na 1 2 5\na 2 3 1\n",
        "% a graph\n3 2 011 1\n1 2 4\n1 1 4 3 2\n1 2 2\n",
        "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 0.5\n3 3 1\n",
    ],
    "preset": [
        *(path.read_bytes() for path in sorted(ROOT.glob("analyzer/presets/*.ini"))),
        CONFIG,
        CONFIG + "-gpgpu_adaptive_cache_config 1 -gpgpu_shmem_option 32,64 -gpgpu_scheduler lrr",
    ],
}

shutil.rmtree(sys.argv[1], ignore_errors=True)
for target, seeds in SEEDS.items():
    folder = Path(sys.argv[1], target)
    folder.mkdir(parents=True)
    for number, seed in enumerate(seeds):
        (folder / str(number)).write_bytes(f.as_bytes(seed))
