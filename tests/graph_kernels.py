"""One loop over a vertex's edges, in each of the shapes that a compiler gives it."""

import random
from itertools import accumulate

from simt import A, B, C, D, E, atomic, join, load, store

THREADS = 512
_draw = random.Random(5)
DEGREES = [min(60, int(2 / (1 - _draw.random()) ** 0.7) - 2) for _ in range(THREADS)]
ROW = [0, *accumulate(DEGREES)]
COLUMN = [_draw.randrange(THREADS) for _ in range(ROW[-1])]


def edges(vertex):
    return range(ROW[vertex], ROW[vertex + 1])


def head(vertex):
    yield load(0x10, A + 4 * vertex)
    yield load(0x20, A + 4 * vertex + 4)


def body(pc, edge):
    yield load(pc, B + 4 * edge)
    if COLUMN[edge] % 3:
        yield load(pc + 0x10, C + 4 * COLUMN[edge])
    yield atomic(pc + 0x20, D + 4 * COLUMN[edge])


def copies(pc, some_edges, unroll):
    for i, edge in enumerate(some_edges):
        yield from body(pc + 0x40 * (i % unroll), edge)


def tail(vertex):
    yield store(0x2000, E + 4 * vertex)


def rolled(vertex):
    yield from head(vertex)
    yield from copies(0x100, edges(vertex), 1)
    yield from tail(vertex)


def remainder_first(vertex):
    odd = DEGREES[vertex] % 4
    yield from head(vertex)
    yield from copies(0x100, edges(vertex)[:odd], 1)
    yield from copies(0x200, edges(vertex)[odd:], 4)
    yield from tail(vertex)


def remainder_peeled(vertex):
    whole = DEGREES[vertex] // 4 * 4
    yield from head(vertex)
    yield from copies(0x100, edges(vertex)[:whole], 4)
    yield from copies(0x300, edges(vertex)[whole:], 3)
    yield from tail(vertex)


def early_exits(vertex):
    yield from head(vertex)
    yield from copies(0x100, edges(vertex), 8)
    yield from tail(vertex)


def cascade(vertex):
    """Loops of 16, 4 and 1, with a straight run of 8 between."""
    yield from head(vertex)
    rest = edges(vertex)
    for pc, unroll in [(0x100, 16), (0x600, 8), (0x900, 4), (0xB00, 1)]:
        taken = len(rest) // unroll * unroll
        yield from copies(pc, rest[:taken], unroll)
        rest = rest[taken:]
    yield from tail(vertex)


SHAPES = [rolled, remainder_first, remainder_peeled, early_exits, cascade]


def loads_hoisted(vertex):
    """The unrolled part issues its four loads before its four atomics."""
    whole = DEGREES[vertex] // 4 * 4
    for first in edges(vertex)[:whole:4]:
        yield from (load(0x100 + 0x10 * i, B + 4 * (first + i)) for i in range(4))
        yield from (atomic(0x200 + 0x10 * i, D + 4 * COLUMN[first + i]) for i in range(4))
    for edge in edges(vertex)[whole:]:
        yield load(0x300, B + 4 * edge)
        yield atomic(0x310, D + 4 * COLUMN[edge])


def grid_stride(thread):
    """For a grid of 128 threads, each of which takes four vertices in turn."""
    for vertex in range(thread, THREADS, 128):
        yield from remainder_first(vertex)


def even_inner_loop(vertex):
    for edge in edges(vertex):
        yield load(0x100, B + 4 * edge)
        yield from (load(0x110, C + 16 * COLUMN[edge] + 4 * k) for k in range(4))
        yield join(0x120)
