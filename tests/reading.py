"""What the tests of the readers ask of a trace."""

from conftest import rows, run
from foreign_traces import as_bytes

COUNTS = ("load_requests", "load_sectors", "store_requests", "store_sectors")


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_bytes(content))
    return path


def addresses_of(row):
    listed = [int(address, 16) for address in row["address"].split()]
    if not row["stride"]:
        return listed
    return [listed[0] + i * int(row["stride"]) for i in range(int(row["mask"], 16).bit_count())]


def accesses(*arguments, **options):
    """Each record's kind, space, width, mask and addresses."""
    return [
        (row["kind"], row["space"], int(row["width"]), int(row["mask"], 16), addresses_of(row))
        for row in rows("dump", *arguments, **options)
    ]


def counts_by_launch(*arguments):
    return [tuple(int(row[name]) for name in COUNTS) for row in rows("analyze", *arguments)]


def totals(*arguments):
    return tuple(map(sum, zip(*counts_by_launch(*arguments), strict=True)))


def notes(*arguments):
    """What `check` prints, on one line."""
    return " ".join(run("check", *arguments).stdout.split())


def refusal(*arguments, **options):
    """The message with which a trace is refused, which must come with no result."""
    done = run("check", *arguments, status=2, **options)
    assert not done.stdout
    return done.stderr
