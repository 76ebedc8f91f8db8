"""The site in Chromium. Every visit also checks for console errors and for requests that leave the site."""

import re
import shutil
import subprocess
import sys
import tomllib
import urllib.error
import urllib.request

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from opdoc.registry import Source, load_registry
from tests.docs.support import DESKTOP, PHONE, rows_shown
from tests.support import AWKWARD, REPOSITORY

pytestmark = pytest.mark.slow

AXE_OPTIONS = {"preload": False, "resultTypes": ["violations"]}  # Preloading fetches, which file:// forbids.


def test_search_puts_the_op_that_was_meant_first(visit, whole_site):
    page = visit(whole_site, "index.html")
    page.keyboard.press("/")
    meant = {"Add": "Add", "mat_mul": "MatMul", "CONV2D": "Conv2D", "tf.linalg.inv": "MatrixInverse", "Stack": "Stack"}
    meant |= {"tf.stack": "Pack", "reduce_sum": "Sum", "tf.raw_ops.Abs": "Abs", "cholseky": "Cholesky"}
    meant |= {"hyperbolic tangent": "Tanh", "tf.matmul": "MatMul"}
    for query, name in meant.items():
        page.get_by_role("combobox").fill(query)
        expect(page.locator("#hits strong").first).to_have_text(name)
    page.get_by_role("combobox").fill("<img src=x> zzz")
    expect(page.locator(".hits")).to_have_text("No op matches.")


def test_search_is_right_for_nine_queries_in_ten(visit, whole_site):
    meant = tomllib.loads((REPOSITORY / "tests/data/search-queries.toml").read_text())
    first = (
        "async (queries) => { const find = await opdocSearch(); return queries.map((one) => find(one)[0]?.op.name) }"
    )
    found = dict(zip(meant, visit(whole_site, "index.html").evaluate(first, list(meant)), strict=True))
    missed = {query: op for query, op in found.items() if op not in np.atleast_1d(meant[query])}
    assert len(meant) == 100
    assert len(missed) <= 10, missed
    assert not any(query.startswith("tf.") for query in missed)


def test_the_tables_text_filter_is_the_same_search(visit, whole_site):
    page = visit(whole_site, "ops/index.html?q=resize+image")
    expect(page.locator("#shown")).to_contain_text(" of ")
    page.get_by_role("combobox", name="Search ops").fill("resize image")
    expect(page.locator("#hits strong").first).to_have_text("ResizeBilinear")
    hits = page.locator("#hits strong").all_inner_texts()
    assert rows_shown(page)[: len(hits)] == hits


def test_search_works_from_the_keyboard_alone(visit, whole_site):
    page = visit(whole_site, "ops/Abs.html")
    page.keyboard.press("Control+k")
    page.keyboard.type("gatherv2\n")
    expect(page.locator("h1")).to_have_text("GatherV2")
    page.wait_for_load_state()
    page.keyboard.type("/conv")
    expect(page.locator("#hits strong").first).to_have_text("Conv")
    second = page.locator("#hits strong").nth(1).inner_text()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(second)


def test_the_language_sets_the_page_and_is_remembered_and_linkable(visit, whole_site):
    page = visit(whole_site, "ops/MatMul.html")
    row = page.locator("#attr-transpose_a th")
    expect(row).to_have_text(re.compile(r"transpose_a\s+bool\s+optional"), use_inner_text=True)
    expect(page.locator("#java-class")).to_be_hidden()
    page.get_by_role("button", name="Java").click()
    expect(row).to_have_text(re.compile(r"^\s*transposeA\s+Boolean\s+optional"), use_inner_text=True)
    expect(page.locator(".code:visible")).to_contain_text(["public final class MatMul", "import org.tensorflow"])
    expect(page.locator("#java-class")).to_be_visible()
    assert page.url.endswith("?lang=java")
    page.goto((whole_site / "ops/Abs.html").as_uri())
    expect(page.get_by_role("button", name="Java")).to_have_attribute("aria-pressed", "true")
    expect(visit(whole_site, "ops/Abs.html?lang=vb").locator(".signature:visible")).to_contain_text("Public Function")


def test_the_theme_follows_the_system_until_one_is_chosen(visit, whole_site):
    page = visit(whole_site, "marks.html", color_scheme="dark")
    expect(page.locator("body")).not_to_have_css("background-color", "rgb(255, 255, 255)")
    page.get_by_role("button", name="Dark theme").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_copy_gives_the_code_and_nothing_else(visit, whole_site):
    page = visit(whole_site, "ops/Abs.html", permissions=["clipboard-read", "clipboard-write"])
    page.locator(".signature:visible .copy").click()
    expect(page.locator(".signature:visible .copy")).to_have_text("Copied")
    assert (
        page.evaluate("navigator.clipboard.readText()")
        == 'public Operation Abs(\n\tOutput x,\n\tstring opName = "Abs"\n)'
    )


def test_the_table_filters_and_sorts(visit, whole_site):
    page = visit(whole_site, "ops/index.html?device=cpu-passed")

    def shown():
        return rows_shown(page)

    assert shown() == ["Cumsum", "MatMul", "Round"]
    page.click("th.name button")
    assert shown() == ["Round", "MatMul", "Cumsum"]
    page.select_option("[name=family]", "reductions")
    page.select_option("[name=device]", "cpu")
    page.select_option("[name=dtype]", "int8")
    assert "Cumsum" in shown()
    page.select_option("[name=device]", "xla")
    assert "Cumsum" not in shown()
    assert "Sum" in shown()
    assert page.url.endswith("?device=xla&sort=-name&family=reductions&dtype=int8")
    page.click("[type=reset]")
    expect(page.locator("#shown")).to_have_text(re.compile(r"^[\d,]+ ops$"))
    page.fill("[name=q]", "matrix_inverse")
    expect(page.locator("#shown")).to_contain_text("2 of")
    assert sorted(shown()) == ["BatchMatrixInverse", "MatrixInverse"]
    page.select_option("[name=status]", "deprecated")
    expect(page.locator("#shown")).to_contain_text("1 of")
    assert shown() == ["BatchMatrixInverse"]


def test_a_page_reads_without_scripts(visit, whole_site):
    page = visit(whole_site, "ops/MatMul.html", java_script_enabled=False)
    assert page.locator(".signature:visible").count() == page.locator(".example:visible").count() == 6
    assert page.locator("#attr-transpose_a th").inner_text().split() == ["transpose_a", "bool", "optional"]
    assert page.locator("button:visible, input:visible").count() == 0


@pytest.mark.parametrize(("viewport", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")])
def test_pages_fit_and_have_no_serious_accessibility_fault(visit, whole_site, viewport, scheme):
    paths = ["index.html", "ops/Cumsum.html?lang=java", "ops/BatchMatrixInverse.html", "conformance.html"]
    paths += ["ops/index.html?family=ragged-tensors", "releases/2.22.html", "ops/Igamma.html", "faults.html?q=max"]
    page = visit(whole_site, "marks.html", viewport=viewport, color_scheme=scheme)
    for path in paths:
        page.goto(f"{whole_site.as_uri()}/{path}")
        assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"], path
        if path == "index.html":
            page.keyboard.type("/mat")
            page.wait_for_selector("#hits a")
        page.evaluate(
            "document.querySelectorAll('tr[hidden], li[hidden]').forEach(row => row.remove())"
        )  # For axe's speed.
        found = Axe().run(page, options=AXE_OPTIONS).response["violations"]
        serious = [(one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")]
        assert serious == [], path


def test_awkward_ops_have_intact_pages_and_run_no_script(visit, awkward_site):
    page = visit(awkward_site, "ops/index.html")
    links = dict(page.evaluate("[...document.querySelectorAll('tbody th a')].map(a => [a.textContent, a.href])"))
    assert list(links) == list(load_registry(Source(str(AWKWARD))))
    assert len({link.lower() for link in links.values()}) == len(links)
    for name, link in links.items():
        page.goto(link)
        assert page.title() == f"{name} · TensorFlow ops"
        assert page.locator("h1").inner_text() == name
        assert page.locator("main :is(script, img, [href^=javascript]), body > footer").count() == 1
    page.goto(links["Hostile"])
    assert "<script>document.title='hit'</script>" in page.inner_text("main")
    assert page.locator("math msqrt mfrac").is_visible()
    page.keyboard.type("/hostile")
    expect(page.locator("#hits a").first).to_contain_text("--> </summary>")


def test_serve_previews_the_site_and_none_of_the_users_files(visit, awkward_site, tmp_path):
    shutil.copytree(awkward_site, tmp_path, dirs_exist_ok=True)
    (tmp_path / "notes.txt").write_text("mine")
    command = [sys.executable, "-m", "opdoc", "site", "-o", tmp_path, "--ops", AWKWARD, "--serve"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            root = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            page = visit(root, "")
            page.keyboard.type("/crowded\n")
            expect(page.locator("h1")).to_have_text("Crowded")
            with pytest.raises(urllib.error.HTTPError, match="404"):
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{root}/notes.txt")
        finally:
            server.terminate()
