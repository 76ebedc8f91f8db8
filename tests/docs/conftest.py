import shutil

import pytest

from opdoc.languages.dotnet.sdk import find_sdk
from opdoc.languages.java.jdk import find_jdk
from tests.docs.support import SAMPLE_OPS, THOROUGH_OPS
from tests.support import AWKWARD, opdoc, require, require_tool

# Without these, Chromium calls its maker's servers when it starts.
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="session")
def whole_site(tmp_path_factory):
    """Every installed op, with real results for a few."""
    folder = tmp_path_factory.mktemp("whole") / "a folder é"
    results = folder.with_name("results.json")
    opdoc("conform", *SAMPLE_OPS, "--device", "cpu,xla", "--dtypes", "int8,int32,complex64", "-j1", "--json", results)
    built = opdoc("site", "-o", folder, "--results", results)
    assert "WARNING" not in built.stderr
    return folder


@pytest.fixture(scope="session")
def thorough_site(tmp_path_factory):
    """A few ops with generated inputs in every language, and one that has not run."""
    require_tool(find_sdk, "the .NET 10 SDK")
    require_tool(find_jdk, "JDK 22 or later")
    folder = tmp_path_factory.mktemp("thorough") / "site"
    results = folder.with_name("results.json")
    run = ("--thorough", "--device", "cpu,xla", "--dtypes", "float32,int32", "--lang", "all", "-j1")
    opdoc("conform", *THOROUGH_OPS, *run, "--json", results)
    opdoc("site", "-o", folder, "--results", results, *(f"--only={name}" for name in (*THOROUGH_OPS, "MaxPool")))
    return folder


@pytest.fixture(scope="session")
def awkward_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    opdoc("site", "-o", folder, "--ops", AWKWARD)
    return folder


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = require(shutil.which("chromium"), "chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def visit(browser):
    """Opens a page in a new profile. The test fails on a console error, a dialog, or a request that leaves the site."""
    faults, contexts = [], []

    def open_page(site, path, **options):
        root = site if isinstance(site, str) else site.as_uri()
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda request: request.url.startswith((root, "data:")) or faults.append(request.url))
        page.goto(f"{root}/{path}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
