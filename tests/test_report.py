"""The page, as a browser shows it."""

import re
import resource

import browser
import pytest
from conftest import run
from made_results import HOSTILE, SOURCE, everything, write_results

KERNELS = ["small(int*)", HOSTILE]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return write_results(tmp_path_factory.mktemp("report") / "in.h5", everything(KERNELS, 10_000))


@pytest.fixture(scope="module")
def page(saved):
    run("report", saved, "-o", saved.with_suffix(".html"))
    return saved.with_suffix(".html")


@pytest.fixture(scope="module")
def tab(page):
    if not browser.PROGRAM:
        pytest.skip("Chromium is not installed")
    opened = browser.Browser(page.parent / "profile")
    opened.open(page)
    yield opened
    opened.close()
    assert opened.problems == []


def texts(tab, selector):
    return tab.evaluate(f"[...document.querySelectorAll('{selector}')].map(e => e.textContent)")


def click(tab, selector):
    tab.evaluate(f"document.querySelector('{selector}').click()")


def test_it_opens_with_the_costliest_kernel(tab):
    # 5,000 launches each: of 2,000 requests that miss 3 of 8 sectors, and of 1,000 that miss 2.
    assert texts(tab, ".verdict b") == ["75.0%", "305 MiB", "37.5%", "12.5%"]


def test_launches_are_grouped_by_kernel(tab, page):
    assert texts(tab, "#kernels + .table td:nth-child(2)") == ["5,000", "5,000"]
    assert page.stat().st_size < 10_000_000


def test_a_table_sorts_both_ways(tab):
    loaded = "#kernels + .table td:nth-child(4)"
    click(tab, "#kernels + .table th:nth-child(4) button")
    assert texts(tab, loaded) == ["2.38 GiB", "1.19 GiB"]
    click(tab, "#kernels + .table th:nth-child(4) button")
    assert texts(tab, loaded) == ["1.19 GiB", "2.38 GiB"]


def test_a_finding_leads_to_its_line(tab):
    click(tab, ".finding .jump")
    assert texts(tab, "#kernel2 :target .prose")[0].startswith(SOURCE[3] + "Finding 1")


def test_users_text_stays_text(tab):
    assert tab.evaluate("[document.title, document.scripts.length]") == ["run.wst · warpsight", 1]
    assert texts(tab, ".signature code")[0] == HOSTILE
    assert SOURCE[1] in texts(tab, ".source .prose")


def test_every_figure_shows(tab):
    widths = tab.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) > 22
    assert all(widths)


def test_a_failed_write_keeps_the_earlier_page(saved, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    earlier = tmp_path / "run.html"
    earlier.write_text("earlier")
    done = run("report", saved, "-o", earlier, status=2, preexec_fn=limit_files)
    assert "cannot write" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_the_input_is_not_overwritten(saved):
    assert "it is the input" in run("report", saved, "-o", saved, status=2).stderr


def page_of_a_stream(folder, *options):
    """It reads 2 MiB once, and writes 1 MiB."""
    run("generate", "stream:elements=256K", "-o", "in.wst", cwd=folder)
    run("analyze", "in.wst", "--cold", *options, "-o", "in.h5", cwd=folder)
    run("report", "in.h5", "-o", "out.html", cwd=folder)
    return (folder / "out.html").read_text()


@pytest.mark.parametrize("setting", ["l1.sector=32", "l1.sector=128", "l2.sector=64"])
def test_bytes_do_not_depend_on_the_size_of_a_sector(tmp_path, setting):
    page = page_of_a_stream(tmp_path, "--set", setting)
    assert re.findall(r"<span>([^<]*) read<", page) == ["2 MiB"] * 3
    assert "<b>2 MiB</b> to and from DRAM" in page


def test_a_bound_claims_no_traffic(tmp_path):
    page = page_of_a_stream(tmp_path, "--policy", "bound")
    assert "Kernels, costliest first" in page
    assert "to and from" not in page
    assert "0 B" not in page
