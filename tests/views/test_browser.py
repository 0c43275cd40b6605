"""The pages in headless Chromium."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import pytest

import motifmill as mm
from motifmill.views.sketch import Inks, sketches

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def opened(browser, result):
    """Fails if the page logs anything, or asks for anything but itself."""
    page, address, noise = browser.new_page(), Path(result.folder.path("report.html")).as_uri(), []
    page.on("console", lambda message: noise.append(message.text))
    page.on("pageerror", noise.append)
    page.on("request", lambda request: noise.append(request.url))
    page.goto(address)
    yield page
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert noise == [address]


def column(page, name):
    place = page.locator(f"th[data-column={name}]").evaluate("cell => cell.cellIndex")
    return page.locator(f"#classes td:nth-child({place + 1})").all_text_contents()


@pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH, so the report is not tested in a browser")
def test_the_pages_work_offline(directed, undirected, coloured, awkward_labels, tmp_path):
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as driver,
        driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"]) as chromium,
    ):
        browser = chromium.new_context(offline=True)
        with opened(browser, directed) as page:
            check_pictures(page, directed)
            check_sorting(page, directed.motifs)
            check_filtering(page, directed.motifs)
            page.set_viewport_size({"width": 380, "height": 700})
        with opened(browser, undirected) as page:
            check_pictures(page, undirected)
        with opened(browser, coloured) as page:
            check_pictures(page, coloured)
            page.fill("#search", awkward_labels[3])
            assert page.locator("#made").count() == 0 and page.title() == "Motifs of <i>net&.parquet"
            expected = coloured.motifs["labels"].filter(coloured.motifs["labels"].str.contains(awkward_labels[3]))
            assert page.locator("#classes small").all_text_contents() == expected.head(15).to_list()
        with opened(browser, mm.compare(dict(zip(awkward_labels, [coloured] * 2)), out=tmp_path)) as page:
            assert page.locator(".matrix th span").all_text_contents() == awkward_labels[:2]
            assert page.locator(".matrix td").all_text_contents() == ["1.00"] * 4


def check_sorting(page, motifs):
    assert column(page, "motif") == motifs["motif"].head(15).to_list()
    for descending in (True, False):
        page.click("th[data-column=count] button")
        assert column(page, "count") == [f"{count:,}" for count in motifs["count"].sort(descending=descending).head(15)]
    page.click("th[data-column=motif] button")
    page.click("#next")
    assert column(page, "motif") == sorted(motifs["motif"], key=int)[15:30]


def check_filtering(page, motifs):
    page.select_option("#verdict", label="Motifs")
    assert set(column(page, "motif")) == set(motifs.filter("is_motif")["motif"])
    page.select_option("#verdict", label="All classes")
    page.fill("#search", "Feed-forward")
    assert set(column(page, "motif")) == set(motifs.filter(pl.col("name").str.contains("feed-forward"))["motif"])
    page.select_option("#size", "3")
    assert column(page, "motif") == ["38"]
    page.fill("#search", "no such name")
    assert column(page, "motif") == [] and page.inner_text("#shown") == "No class matches"


def check_pictures(page, result):
    """The table's script must draw what Python does."""
    graph = result.info["graph"]
    drawn = page.locator("#classes svg").evaluate_all(
        """pictures => pictures.map(picture => [
            [...picture.querySelectorAll("circle")].map(dot => [+dot.getAttribute("cx"), +dot.getAttribute("cy"), dot.getAttribute("fill")]),
            [...picture.querySelectorAll("path[fill]")].map(head => [head.getPointAtLength(0).x, head.getPointAtLength(0).y, head.getAttribute("fill")]),
            picture.querySelectorAll("path[stroke]").length])"""  # noqa: E501
    )
    expected = sketches(result.motifs.head(15), graph["directed"], Inks.of(graph))
    for (dots, tips, lines), sketch in zip(drawn, expected, strict=True):
        assert dots == [[*dot.at, dot.ink] for dot in sketch.dots] and lines == len(sketch.strokes)
        wanted = [[*head[0], stroke.ink] for stroke in sketch.strokes for head in stroke.heads]
        assert tips == [pytest.approx(tip, abs=0.06) for tip in wanted]
