import shutil

import pytest

from hdlss.report import style

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
CLIPPED_LABELS = """() => [...document.querySelectorAll("svg text")].filter(text => {
    const box = text.getBoundingClientRect(), frame = text.ownerSVGElement.getBoundingClientRect();
    return box.width && (box.left < frame.left - 2 || box.right > frame.right + 2
        || box.top < frame.top - 2 || box.bottom > frame.bottom + 2);
}).map(text => text.closest("figure").id + ": " + text.textContent)"""
IDS = "[...document.querySelectorAll('[id]')].map(element => element.id)"
PAGE_WIDTH = "document.documentElement.scrollWidth"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def visit(browser):
    """Open a file; the test fails if the page complains, opens a dialog or fetches anything."""
    page = browser.new_page(viewport={"width": 1100, "height": 700}, offline=True)
    events, opened = [], []
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: events.append(request.url))

    def open_file(path):
        opened.append(path.as_uri())
        page.goto(path.as_uri())
        return page

    yield open_file
    page.close()
    assert [event for event in events if not event.startswith("data:")] == opened


def test_the_page_is_whole_on_a_desk_and_on_a_phone(visit, study, results, case):
    page, verdict = visit(results(case) / "report.html"), study(case).verdict
    assert page.locator("h1").inner_text() == verdict.headline
    numbers = page.locator(".numbers").bounding_box()
    assert numbers["y"] + numbers["height"] < 700
    assert page.locator(".doubts li").count() == len(verdict.doubts)

    captions = page.locator("figure figcaption").all_text_contents()
    assert len(captions) == len(list(results(case).glob("figures/*.svg")))
    assert all(len(caption) > 60 for caption in captions)
    assert page.evaluate(CLIPPED_LABELS) == []
    ids = page.evaluate(IDS)
    assert len(ids) == len(set(ids))
    assert {link.get_attribute("href")[1:] for link in page.locator("nav a").all()} <= set(ids)

    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate(PAGE_WIDTH) == 360


@pytest.mark.parametrize("font", ["Arial", "DejaVu Sans"])
def test_a_figure_grows_to_hold_its_text(visit, tmp_path, font):
    with style.styled():
        figure, axes = style.new_axes(2, 1, left=0.1, bottom=0.1)
        axes.set(xlabel="Probability of WWWWWWWWWWWW", ylabel="Share that was 0123456789")
        style.add_legend(
            figure, [style.class_key(0)], ["a name far longer than the figure is wide"]
        )
    css = f"<style>text {{ font-family: '{font}' !important }}</style>"
    (tmp_path / "page.html").write_text(f"{css}<figure>{style.to_svg(figure)}</figure>")
    page = visit(tmp_path / "page.html")
    assert page.locator("svg text").count() > 3
    assert page.evaluate(CLIPPED_LABELS) == []


def test_names_stay_text(visit, study, results):
    page, awkward = visit(results("awkward") / "report.html"), study("awkward")
    script = "<script>alert(1)</script>"
    assert page.locator("script").count() == 0
    assert script in page.title()
    assert f"{script}0" in page.locator("#performance details").text_content()
    cells = page.locator("#features td").all_text_contents()
    assert {script, "{{ 7 * 7 }}", "</svg>]]><!--", r"red\x1b[31m\x00"} <= set(cells)
    drawn = page.locator("#figure-heatmap text").all_text_contents()
    assert {script, *awkward.cohort.classes} <= set(drawn)


def test_features_of_noise_are_folded_away(visit, results):
    assert not visit(results("noise") / "report.html").locator("#figure-heatmap").is_visible()
    assert visit(results("signal") / "report.html").locator("#figure-heatmap").is_visible()


def test_the_test_cohort_has_its_own_page(visit, study, results):
    link = visit(results("cohort") / "report.html").locator("#validation a").get_attribute("href")
    page = visit(results("cohort") / link)
    assert page.locator("h1").inner_text() == study("cohort").validation.verdict.headline
    assert page.locator("figure").count() == 4


def test_print_fits_the_paper_and_drops_the_links(visit, results):
    page = visit(results("spectra") / "report.html")
    page.set_viewport_size({"width": 680, "height": 1000})  # A4 within its margins
    page.emulate_media(media="print")
    assert page.evaluate(PAGE_WIDTH) == 680
    assert not page.locator("nav").is_visible()
    assert max(figure.bounding_box()["height"] for figure in page.locator("figure").all()) < 1000
