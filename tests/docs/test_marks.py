"""Marks, figures and faults in Chromium, on a site with generated inputs in every language."""

import re
import sys

import pytest
from playwright.sync_api import expect

from opdoc.conformance.results import read_results
from tests.docs.support import PHONE, dead_links, rows_shown
from tests.support import run

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def results(thorough_site):
    return read_results(thorough_site.with_name("results.json")).rows


def cells(page, dtype):
    return page.locator(".support tbody tr", has=page.get_by_text(dtype, exact=True)).first.locator("td")


def test_a_mark_says_what_was_done(visit, thorough_site, results):
    page = visit(thorough_site, "ops/Neg.html")
    ran = {row.inputs for row in results if (row.op, row.device, row.dtypes) == ("Neg", "cpu", {"T": "int32"})}
    label, classes = cells(page, "int32").first.inner_text().split("\n")
    assert (label, set(classes.split(", "))) == ("Generated inputs passed", ran - {"", "invalid"})
    expect(cells(page, "int16").first).to_contain_text("Registered")
    expect(page.locator(".bindings b")).to_have_text(["C#", "VB", "F#", "Java", "Python"])
    expect(page.locator(".bindings .mark").first).to_have_text("Generated inputs passed")
    assert not any("proven" in file.read_text().lower() for file in thorough_site.rglob("*.html"))
    assert dead_links(thorough_site) == []


@pytest.mark.parametrize("dtype", ["float32", "int32", "bfloat16"])
def test_the_table_shows_a_pass_only_for_a_dtype_that_ran(visit, thorough_site, results, dtype):
    page = visit(thorough_site, f"ops/index.html?device=xla&dtype={dtype}")
    passes = [row for row in results if row.device == "xla" and row.is_executed]
    ran = {row.op for row in passes if row.dtypes.get("dtype", row.dtypes.get("T")) == dtype}
    marked = page.locator("tbody tr:visible", has=page.locator("[data-label=XLA] :is(.passed, .thorough, .mixed)"))
    assert set(marked.locator("th a").all_inner_texts()) == ran
    assert ("RandomUniform" in rows_shown(page)) == (dtype != "int32")


def test_a_figure_is_the_same_everywhere(visit, thorough_site, results):
    passed = len({row.op for row in results if row.device == "xla" and row.is_executed})
    expect(visit(thorough_site, "index.html").locator(".figures")).to_contain_text(f"{passed} ops ran and passed under")
    page = visit(thorough_site, "conformance.html")
    expect(page.locator(".chart h3", has_text="XLA")).to_have_text([f"XLA {passed} ops passed"] * 2)
    executed = sum(row.is_executed for row in results)
    expect(page.locator("#results ~ div .legend li").first).to_have_text(f"{executed:,} ran and passed")


def test_a_fault_is_found_on_a_phone_and_its_lines_reproduce_it(visit, thorough_site):
    page = visit(thorough_site, "faults.html?device=xla&dtype=float32&kind=wrong+value&q=max+nan", viewport=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.locator(".causes > li:visible").get_by_role("link", name="Max", exact=True).first.click()
    fault = page.locator(".fault:target")
    expect(fault.locator("summary")).to_be_in_viewport()
    expect(fault.locator(".right dd")).to_contain_text("nan")
    got = re.search(r"-?(?:inf|\d+)", fault.locator(".got dd").inner_text())[0]
    printed = run(sys.executable, "-c", fault.locator("pre").inner_text()).stdout
    assert got in printed
    assert "nan" not in printed


def test_each_filter_narrows_the_faults(visit, thorough_site):
    page = visit(thorough_site, "faults.html")
    every = page.locator(".causes > li").count()
    for name, value in (("device", "xla"), ("dtype", "float32"), ("kind", "wrong value")):
        page.select_option(f"[name={name}]", value)
        shown = page.locator(".causes > li:visible .where").all_inner_texts()
        assert shown
        assert all(value in text.lower() for text in shown)
    assert len(shown) < every
    page.click("[type=reset]")
    expect(page.locator(".causes > li:visible")).to_have_count(every)
