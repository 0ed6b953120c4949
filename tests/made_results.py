"""Saved results made up by hand, in the documented layout, for the figures and the page."""

import itertools

import h5py
import numpy as np

HOSTILE = "`touch ran`\"'</title><script>document.title='ran'</script> 100%s a_b &#x; \\U+221E"
IDS = {"launch", "line", "sm", "block", "a", "b", "rank"}
SOURCE = f"""__global__ void gather(const int *index, const float *in, float *out, int n) {{
    int i = blockIdx.x * blockDim.x + threadIdx.x; // {HOSTILE}
    int at = index[i];
    out[i] = in[at];
}}""".splitlines()


def type_of(name, values):
    kinds = {type(value) for value in values}
    if str in kinds:
        return "text"
    return "address" if name == "pc" else "ratio" if float in kinds else "count"


def write_table(group, name, rows):
    names = list(rows[0])
    types = [type_of(column, [row[column] for row in rows]) for column in names]
    arrays = [
        np.array([row[column].encode() for row in rows])
        if kind == "text"
        else np.array([row[column] for row in rows], dtype=float)
        for column, kind in zip(names, types, strict=True)
    ]
    table = group.create_dataset(name, data=np.rec.fromarrays(arrays, names=names))
    blanks = [""] * len(names)
    table.attrs.update(title=name, types=types, headings=names, units=blanks, meanings=blanks)
    table.attrs["display"] = [16 if n in IDS else 4 if n == "kernel" else 0 for n in names]


def write_results(path, tables, version=1, **settings):
    with h5py.File(path, "w") as file:
        file.attrs.update(format="warpsight results", format_version=version, command="report")
        file.attrs.update(tool_version="0", trace="run.wst", trace_checksum="0", notes=[HOSTILE])
        file.create_group("settings").attrs.update({"gpu": "h100", "l1.size": "65536", **settings})
        group = file.create_group("tables")
        group.attrs["order"] = list(tables)
        for name, rows in tables.items():
            write_table(group, name, rows)
    return path


def counters(requests, misses_per_request):
    """Of requests that each load 8 sectors."""
    misses = requests * misses_per_request
    return {
        "load_requests": requests,
        "load_sectors": 8 * requests,
        "store_requests": requests // 4,
        "store_sectors": requests,
        "l1_load_hits": 7 * requests - misses,
        "l1_load_pending_hits": requests,
        "l1_load_sector_misses": misses - requests,
        "l1_load_line_misses": requests,
        "l1_load_misses": misses,
        "l2_read_sectors": misses,
        "l2_read_hits": misses - requests,
        "l2_write_sectors": requests,
        "dram_read_sectors": requests,
        "est_cycles": 10 * misses,
    }


def kernel_tables(kernel):
    places = [{"kernel": kernel, "pc": 16 * n, "file": "/src/gather.cu", "line": n} for n in (3, 4)]
    advice = {"finding": "Scattered load", "evidence": HOSTILE, "change": "Sort the indices."}
    return {
        "pcs": [{**p, "opcode": "LDG.E", **counters(500, 2 * p["line"] - 4)} for p in places],
        "arrays": [{"kernel": kernel, "array": a, **counters(500, 3)} for a in ("in", HOSTILE)],
        "findings": [{**places[1], "array": "in", **advice, "saving": 0.4, "basis": "computed"}],
    }


def launch_tables(launch):
    pairs = list(itertools.combinations(range(24), 2))
    tables = {
        "sms": [{"sm": sm, **counters(100 + sm % 7, 3)} for sm in range(132)],
        "time": [{"cycle": 500 * i, **counters(10, 2 + i // 20)} for i in range(100)],
        "histogram": [
            {"kind": kind, "class": of, "accesses": n, "lines": 9000 // n**power}
            for kind, power in (("ideal", 1), ("normal", 2))
            for of in ("shared", "not-shared", "both")
            for n in range(1, 90)
        ],
        "distances": [
            {"level": level, "distance": distance, "accesses": 5 + (distance or 30) % 11}
            for level in ("l1", "l2")
            for distance in (None, 0, *(2**n for n in range(18)))
        ],
        "miss_curve": [
            {"level": level, "cache_bytes": 2**n, "miss_rate": 1 / (1 + 2 ** (n - knee))}
            for level, knee in (("l1", 15), ("l2", 21))
            for n in range(10, 27)
        ],
        "miss_causes": [{"cold": 50, "capacity": 900, "conflict": 7, "sector": 300, "flush": 0}],
        "reuse": [{"class": "within a warp", "reuses": 900, "caught": 700}],
        "address_map": [
            {"array": array, "time": t / 100, "offset": 64 * b, "bin_bytes": 64, "accesses": 1 + t}
            for array, step in (("in", 37), (HOSTILE, 1))
            for t in range(100)
            for b in [t * step * 64 // 100 % 64]
        ],
        "edges": [{"a": a, "b": b, "weight": 64 // (b - a)} for a, b in pairs if b - a in (1, 6)],
        "graph_blocks": [{"block": block, "sm": block // 4} for block in range(24)],
        "sectors": [{"pc": pc, "sectors": n, "requests": pc} for pc in (48, 64) for n in (4, 32)],
    }
    tables["graph_matrix"] = tables["edges"]
    return {name: [{"launch": launch, **row} for row in rows] for name, rows in tables.items()}


def everything(kernels, launches):
    """Each kind of table. The launches take turns among the kernels; later kernels cost more."""
    turns = [(n + 1, n % len(kernels)) for n in range(launches)]
    tables = {
        "launches": [
            {"launch": n, "kernel": kernels[k], **counters(1000 * (k + 1), 2 + k % 5)}
            for n, k in turns
        ],
        "compare": [
            {"policy": policy, "launch": n, "kernel": kernels[k], **counters(1000, misses)}
            for policy, misses in (("lru", 4), ("ideal", 1), ("lifo", 5), ("split:shared=80%", 3))
            for n, k in turns
        ],
        "source": [
            {"file": "/src/gather.cu", "line": n, "text": text} for n, text in enumerate(SOURCE, 1)
        ],
        "sweep": [
            {"trace": t, "l1.size": 1024 << n, "policy": policy, **counters(9, 11 - n + extra)}
            for t in ("a.wst", HOSTILE)
            for policy, extra in (("lru", 0), ("fifo", 1))
            for n in range(5, 9)
        ],
    }
    for k, kernel in enumerate(kernels):
        for name, rows in {**kernel_tables(kernel), **launch_tables(k + 1)}.items():
            tables.setdefault(name, []).extend(rows)
    return tables
