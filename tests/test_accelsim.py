"""The Accel-Sim reader, on traces written here and on those that others have published."""

import lzma
import re
import subprocess

import foreign_traces as f
import pytest
from conftest import PROGRAM, rows, run
from foreign_traces import BASE, EXIT, LOCAL_BASE, SMEM_BASE
from reading import accesses, counts_by_launch, refusal, totals, write

# What f.INSTRUCTIONS mean: kind, space, width, mask, addresses.
MEANING = [
    ("load", "global", 4, 0xF, [BASE, BASE + 4, BASE + 8, BASE + 12]),
    ("store", "global", 8, 0x25, [BASE + 256, BASE + 320, BASE + 192]),
    ("load", "global", 1, 0x2, [BASE]),
    ("load", "smem", 1, 0x4, [16]),
    ("barrier", "global", 0, 0xFFFFFFFF, []),
]
KERNEL = f.grouped(f.INSTRUCTIONS)
CLUSTER = "0 0 0 0 0 0 0 "


def one_warp(folder, *lines, **fields):
    return write(folder / "kernel", f.grouped([*lines, EXIT], blocks=1, grid="1,1,1", **fields))


@pytest.mark.parametrize(
    ("text", "sm", "line"),
    [
        (KERNEL, "", ""),
        (f.grouped(f.INSTRUCTIONS, columns="{block} 0 0 {warp} ", version="1.2"), "", ""),
        (f.grouped(f.INSTRUCTIONS, columns="12 "), "", "12"),
        (f.grouped(f.INSTRUCTIONS, columns="39 4 12 "), "39", "12"),
        (f.grouped([f"{i} 0 Val 1 0x5" for i in f.INSTRUCTIONS], version="6"), "", ""),
        (KERNEL.replace("warp = ", "cluster id = 1,0,0\ncluster rank = 1\nwarp = "), "", ""),
        (f.raw(f.INSTRUCTIONS), "", ""),
        (f.raw(f.INSTRUCTIONS, columns="39 4 "), "39", ""),
        (f.raw(f.INSTRUCTIONS, columns=CLUSTER), "", ""),
        (f.raw(f.INSTRUCTIONS, columns=CLUSTER + "39 4 12 "), "39", "12"),
        (f.tracez(f.INSTRUCTIONS), "", ""),
    ],
    ids=range(11),
)
def test_every_layout_gives_the_same_records(tmp_path, text, sm, line):
    trace = write(tmp_path / "kernel", text)
    assert accesses(trace) == MEANING * 2
    first = rows("dump", trace)[0]
    assert (first["pc"], first["gap"], first["sm"], first["line"]) == ("0x40", "1", sm, line)


def test_tracez_frames_use_the_dictionary(tmp_path):
    dictionary = write(tmp_path / "dictionary", "\n".join(f.INSTRUCTIONS))

    def compress(data):
        command = ["zstd", "-c", "-D", dictionary]
        return subprocess.run(command, input=data, capture_output=True, check=True).stdout

    whole = f.tracez(f.INSTRUCTIONS, warps=2, dictionary=dictionary.read_bytes(), compress=compress)
    assert accesses(write(tmp_path / "whole", whole)) == MEANING * 4
    for cut in (1, 8, 200):
        assert "cut or damaged near byte" in refusal(write(tmp_path / "cut", whole[:-cut]))


def test_an_immediate_is_never_a_delta(tmp_path):
    trace = one_warp(tmp_path, f"0040 00000100 1 R4 LDG.E 1 R2 4 2 {BASE:#x} 64")
    assert accesses(trace) == [("load", "global", 4, 0x100, [BASE])]


@pytest.mark.parametrize("operands", [f"2 {BASE:#x} 4", f"1 {BASE:#x}", f"0 {BASE:#x} 0x8 0", "2"])
def test_too_few_operands(tmp_path, operands):
    trace = one_warp(tmp_path, f"0040 00000007 1 R4 LDG.E 1 R2 4 {operands}")
    assert f"{trace}:21: expected" in refusal(trace)


def test_strides_count_active_lanes_and_may_be_negative_or_huge(tmp_path):
    trace = one_warp(
        tmp_path,
        f"0040 00000030 1 R4 LDG.E 1 R2 4 1 {BASE:#x} -4 0",
        f"0050 00000011 1 R4 LDG.E 1 R2 4 1 {BASE:#x} 4 0",
        f"0060 00000003 1 R4 LDG.E 1 R2 4 1 {BASE:#x} {1 << 33} 0",
    )
    assert [a[4][1] - BASE for a in accesses(trace)] == [-4, 4, 1 << 33]


def test_an_empty_mask_is_no_access(tmp_path):
    lines = [f"0040 00000000 1 R5 {opcode} 1 R2 4 1 0x0 0 0" for opcode in ("LDG.E", "LD.E")]
    assert accesses(one_warp(tmp_path, *lines)) == []


def test_global_addresses_that_are_all_zero_are_damage(tmp_path):
    line = "0040 ffffffff 1 R5 LDG.E 1 R2 4 1 0x0 0 0"
    assert "damaged: in 3 global requests" in refusal(one_warp(tmp_path, line, line, line))
    assert len(accesses(one_warp(tmp_path, line.replace("LDG.E", "LDS")))) == 1


@pytest.mark.parametrize(
    ("opcode", "kind", "space", "width", "hints"),
    [
        ("LDG.E.S16.SYS", "load", "global", 2, ""),
        ("LDG.E.128.STRONG.GPU", "load", "global", 16, "bypass_l1"),
        ("LDG.E.LTC128B.CONSTANT", "load", "global", 4, "read_only+prefetch_128"),
        ("STG.E.EF.U8", "store", "global", 1, "evict_first"),
        ("REDG.E.ADD.F64.RN", "atomic", "global", 8, "no_wait"),
        ("ATOMG.E.ADD.F16x2.RN", "atomic", "global", 4, ""),
        ("ATOMS.MIN.S64", "atomic", "smem", 8, ""),
        ("LDSM.16.M88.4", "load", "smem", 16, "matrix"),
        ("BAR.ARV", "barrier", "global", 0, "no_wait"),
        ("BAR.RED.POPC", "barrier", "global", 0, ""),
    ],
)
def test_opcodes(tmp_path, opcode, kind, space, width, hints):
    (row,) = rows("dump", one_warp(tmp_path, f"0040 ffffffff 0 {opcode} 1 R2 4 1 0x100 16 0"))
    assert (row["kind"], row["space"], int(row["width"]), row["hints"]) == (
        kind,
        space,
        width,
        hints,
    )


def test_ldmatrix_uses_only_the_lanes_of_its_matrices(tmp_path):
    trace = one_warp(tmp_path, "0040 ffffffff 1 R4 LDSM.16.MT88.2 1 R2 2 1 0x100 16 0")
    assert accesses(trace)[0][3] == 0xFFFF


def test_lines_that_only_look_like_known_ones_are_still_read(tmp_path):
    idle = ["0000 ffffffff 1 R1 MOV 0 0 0", "0010 ffffffff 1 R2 MOV 0 0 0"]
    load = f"0020 00000001 0 LDG.E 1 R2 4 2 {BASE:#x} 0"
    other_load = f"0010 ffffffff 1 R2 LDG.E 0 4 1 {BASE:#x} 4 0"
    trace = one_warp(tmp_path, *idle, load, *idle, load, idle[0], other_load, *idle, *idle, load)
    assert re.findall(r"gap (\d+)", run("dump", trace).stdout) == ["2", "2", "1", "4"]


def test_a_pc_may_stand_for_two_instructions(tmp_path):
    lines = [f"0040 00000001 0 {op} 1 R2 4 2 {BASE:#x} 0" for op in ("LDG.E", "STG.E", "LDG.E")]
    assert [a[0] for a in accesses(one_warp(tmp_path, *lines))] == ["load", "store", "load"]


@pytest.mark.parametrize("lines", [f.ASYNC_COPY, f.ASYNC_COPY[1:]])
def test_ldgsts_is_one_global_read(tmp_path, lines):
    trace = one_warp(tmp_path, *lines, *lines)
    assert totals(trace) == (2, 32, 0, 0)
    assert [a[4][0] for a in accesses(trace) if a[1] == "global"] == [BASE, BASE]


def test_each_thread_has_its_own_local_memory(tmp_path):
    text = f.grouped(["0040 ffffffff 1 R4 LDL 1 R1 4 1 0xfffbd0 0 0"], blocks=1, warps=2)
    (row,) = rows("analyze", write(tmp_path / "kernel", text), "--cold")
    assert (row["local_load_sectors"], row["l2_read_sectors"]) == ("8", "8")


def test_generic_accesses_are_resolved_each_time(tmp_path):
    addresses = (SMEM_BASE + 8, LOCAL_BASE + 0xFFFBD0, BASE)
    lines = [f"0040 00000001 0 ST.E 1 R2 4 2 {address:#x} 0" for address in addresses]
    found = [(a[1], a[4]) for a in accesses(one_warp(tmp_path, *lines))]
    assert found == [("smem", [8]), ("local", [0xFFFBD0]), ("global", [BASE])]


def test_bulk_copies_become_their_sectors(tmp_path):
    listed = f"0090 00000001 0 UBLKCP.G.S 0 32 0x0 1 0x3 64 0 3 2 {BASE:#x} {BASE + 32:#x} 0 0"
    unused = "00a0 00000000 0 UTMALDG.2D 0 0 0x0 0 0 0 3 0 0 0"
    matrix = "00b0 ffffffff 1 R24 HGMMA.64x8x16.F32 1 UR4 1 0 0 0"
    trace = one_warp(tmp_path, f.BULK_COPY, listed, unused, matrix)
    assert accesses(trace) == [
        ("load", "global", 32, 0x7, [BASE, BASE + 32, BASE + 96]),
        ("store", "global", 32, 0x3, [BASE, BASE + 32]),
    ]
    assert "Note" not in run("check", trace).stdout


def test_unknown_opcodes_and_gpus_run_and_are_named(tmp_path):
    unknown = f"0040 ffffffff 0 FETCHX.E 1 R2 4 1 {BASE:#x} 4 0"
    known = ["0050 ffffffff 0 LDGDEPBAR 0 0 0", "0060 ffffffff 1 R1 REDUX.OR 1 R2 0 0"]
    trace = one_warp(tmp_path, unknown, unknown, *known, f.INSTRUCTIONS[1], binary=170)
    assert "unknown opcode FETCHX: 2." in run("analyze", trace).stdout
    assert totals(trace) == (1, 1, 0, 0)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("thread block = 1", "thread block = 2", ":31: block (2,0,0) is outside the grid (2,1,1)"),
        ("warp = 0", "warp = 2", ":19: warp 2 is outside a block of 64 threads"),
        ("insts = 6", "insts = 7", ":28: expected an instruction: 'insts' promises 7"),
        ("insts = 6", "insts = 5", ":26: expected 'warp = N' or #END_TB"),
        ("(2,1,1)", "(4000000,65535,1)", "it must hold from 1 to 2^32 blocks"),
        ("(64,1,1)", "(4096,1,1)", "it must hold from 1 to 2048 threads"),
        ("-block dim", "-blockdim", "expected '-block dim"),
    ],
)
def test_impossible_structure(tmp_path, old, new, message):
    assert message in refusal(write(tmp_path / "kernel", KERNEL.replace(old, new)))


@pytest.mark.parametrize("text", [KERNEL, f.raw(f.INSTRUCTIONS)], ids=["grouped", "raw"])
def test_a_cut_file_is_never_passed_off_as_whole(tmp_path, text):
    for size in range(len(f.header()) - 40, text.rindex("EXIT"), 11):
        trace = write(tmp_path / "kernel", text[:size])
        if "\n" in text[size - 1 : size + 1] or text[:size].endswith(" "):
            done = subprocess.run([PROGRAM, "check", trace], capture_output=True, check=False)
            assert done.returncode == 2 or b"may be cut" in done.stdout
        else:
            assert f"{trace}:" in refusal(trace)


@pytest.fixture
def folder(tmp_path):
    """Two launches with a copy between them, both raw and grouped."""
    place = tmp_path / "run" / "traces"
    for name, number in (("first", 10), ("second", 2)):
        write(place / f"kernel-{number}.traceg", f.grouped(f.INSTRUCTIONS, name=name))
        raw = f.raw(f.INSTRUCTIONS, name=name).encode()
        write(place / f"kernel-{number}.trace.xz", lzma.compress(raw))
    listing = f"kernel-10.trace{{0}}\n\nMemcpyHtoD,{BASE:#x},4096,x.bin\nkernel-2.trace{{0}}\n"
    write(place / "kernelslist_ctx_0x1", listing.format(""))
    write(place / "kernelslist.g", listing.format("g"))
    return place


def kernels(*arguments, **options):
    return [row["kernel"] for row in rows("info", *arguments, **options)]


@pytest.mark.parametrize("name", [".", "..", "kernelslist.g", "kernelslist_ctx_0x1"])
def test_any_way_in_gives_each_launch_once(folder, name):
    assert kernels(folder / name, cwd="/") == kernels(name, cwd=folder) == ["first", "second"]
    (event,) = rows("info", folder / name, "--table", "events")
    assert (event["after_launch"], event["event"], event["bytes"]) == (
        "1",
        "copy_to_device",
        "4096",
    )


@pytest.mark.parametrize("rest", ["ker", "kernel-2", "Memcpy", "MemcpyHtoD,0x7f"])
def test_a_cut_list(folder, rest):
    assert "list:2: expected" in refusal(write(folder / "list", f"kernel-10.traceg\n{rest}"))


def test_each_list_is_a_context(folder):
    write(folder / "kernel-1-ctx_0x2.trace", f.raw(f.INSTRUCTIONS, name="other"))
    write(folder / "kernelslist_ctx_0x2", "kernel-1-ctx_0x2.trace\n")
    assert [row["context"] for row in rows("info", folder)] == ["0", "0", "1"]


def test_without_a_list_kernels_run_by_number(folder):
    for listing in folder.glob("kernelslist*"):
        listing.unlink()
    assert kernels(folder) == ["second", "first"]


def test_a_missing_kernel_file(folder):
    for path in folder.glob("kernel-10*"):
        path.unlink()
    message = refusal(folder)
    assert "kernelslist.g:1:" in message
    assert "kernel-10.traceg is missing" in message
    assert "--skip-missing" in message
    assert kernels(folder, "--skip-missing") == ["second"]


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("v1.2-vecadd-sm75", (6250, 50000, 3125, 25000)),
        ("v3-bfs-sm70", (21917, 72615, 9032, 18014)),
        ("v3-bfs-sm70/kernelslist", (21917, 72615, 9032, 18014)),
        ("v3-raw-vecadd-sm61", (6250, 50000, 3125, 25000)),
        ("v4-vecadd-sm61-logs", (8, 26, 4, 13)),
        ("v4-matmul-sm61", (64, 256, 32, 128)),
        ("v5-btree-sm90", (16960, 206038, 64, 250)),
        ("v5-backprop-sm90", (7424, 57088, 2321, 9268)),
        ("v5-fork-raw-vecadd-sm75", (6250, 50000, 3125, 25000)),
    ],
)
def test_published_traces_give_their_independent_counts(shared, name, counts):
    assert totals(shared / "corpus/accelsim" / name) == counts


def test_published_lists_without_their_kernels(shared):
    corpus = shared / "corpus/accelsim"
    assert "has no kernels" in refusal(corpus / "list-only-lud/kernelslist.g")
    assert "18241 in all" in refusal(corpus / "list-only-qwen")
    assert "kernel-2-ctx_0x2356c30" in refusal(corpus / "v5-fork-pair-vecadd-sm75")


def test_a_published_kernel_is_the_same_raw_and_grouped(shared):
    pair = shared / "corpus/accelsim/v5-fork-pair-vecadd-sm75"
    raw, grouped = (run("dump", path).stdout for path in sorted(pair.glob("kernel-1-*")))
    assert raw == grouped
    assert len(rows("info", pair, "--skip-missing")) == 1


def test_impossible_header_values_are_named_and_not_used(shared):
    trace = shared / "h100/other-forms/async_copy-bad-header"
    (launch,) = rows("info", trace)
    assert (launch["registers"], launch["smem_bytes"], launch["sm_version"]) == ("", "0", "")
    text = " ".join(run("analyze", trace).stdout.split())
    assert all(f"{key} is impossible" in text for key in ("shmem", "nregs", "binary version"))


@pytest.mark.parametrize(
    "form",
    ["iterations-raw", "iterations-mem_trace.txt.xz", "async_copy-raw", "async_copy-bad-header"],
)
def test_other_forms_of_a_workload_give_the_same_counts(shared, form):
    grouped = shared / "h100/traces" / form.split("-")[0]
    assert counts_by_launch(shared / "h100/other-forms" / form) == counts_by_launch(grouped)
