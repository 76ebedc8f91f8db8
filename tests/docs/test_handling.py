"""Going back, following links, tabbing and scrolling, in Chromium."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.docs.support import DESKTOP, PHONE, rows_shown

pytestmark = pytest.mark.slow


def language_of(page):
    return page.evaluate("[document.documentElement.dataset.lang, localStorage.getItem('opdoc-lang')]")


def test_back_keeps_the_language_that_was_chosen_last(visit, whole_site):
    page = visit(whole_site, "ops/MatMul.html?lang=vb")
    page.click(".pager .after a")
    page.get_by_role("button", name="Java").click()
    page.go_back()
    expect(page.locator("h1")).to_have_text("MatMul")
    assert language_of(page) == ["java", "java"]
    assert page.url.endswith("?lang=java")


@pytest.mark.parametrize("path", ["ops/index.html?family=ragged-tensors", "families/ragged-tensors.html"])
def test_back_keeps_the_tables_order(visit, whole_site, path):
    page = visit(whole_site, path)
    before = rows_shown(page)
    page.click("[data-column=summary] button")
    ordered = rows_shown(page)
    page.click("tbody tr:not([hidden]) a")
    page.go_back()
    expect(page.locator("[data-column=summary]")).to_have_attribute("aria-sort", "ascending")
    assert rows_shown(page) == ordered != before


@pytest.mark.parametrize(
    ("link", "language"),
    [("?lang=Java", "java"), ("?lang=F%23", "fsharp"), ("?lang=C++", "cpp"), ("#java-class", "java")],
)
def test_a_link_chooses_its_language(visit, whole_site, link, language):
    page = visit(whole_site, f"ops/MatMul.html{link}", viewport=DESKTOP)
    assert language_of(page) == [language, language]
    if link.startswith("#"):
        expect(page.locator(link)).to_be_in_viewport()


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE])
def test_tabbing_through_the_language_switch_leaves_the_page_still(visit, whole_site, viewport):
    page = visit(whole_site, "ops/MatMul.html#example", viewport=viewport)
    page.evaluate("document.querySelector('.switch button').focus({ preventScroll: true })")
    before = page.evaluate("scrollY")
    for _ in range(5):
        page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Python")).to_be_focused()
    assert page.evaluate("scrollY") == before > 0


def test_the_support_tables_headings_stay_in_view_on_a_phone(visit, whole_site):
    page = visit(whole_site, "ops/Cumsum.html", viewport={"width": 360, "height": 400})
    page.evaluate("document.querySelector('.support .whole').scrollIntoView({ block: 'end' })")
    assert page.locator(".support").bounding_box()["y"] < 0
    heading, switch = page.locator(".support thead").bounding_box(), page.locator(".switch").bounding_box()
    assert heading["y"] == pytest.approx(switch["y"] + switch["height"], abs=3)


def test_only_a_clipped_formula_has_a_shadow_at_its_edge(visit, whole_site):
    def edge(viewport):
        formula = visit(whole_site, "ops/ApplyAdam.html", viewport=viewport).locator(".equation.block").last
        picture = Image.open(io.BytesIO(formula.screenshot())).convert("L")
        return formula.evaluate("one => one.scrollWidth > one.clientWidth"), picture.getpixel(
            (picture.width - 3, 2)
        ) < 235

    assert (edge(PHONE), edge({"width": 1400, "height": 800})) == ((True, True), (False, False))
