"""The extension in a user's own project, which is the one that docs/site.md shows."""

import re
import subprocess
import sys

import pytest
from sphinx.util.inventory import InventoryFile

from opdoc.registry import installed_registry
from opdoc.shipped import SITE
from tests.docs.support import dead_links, read, text_of
from tests.support import AWKWARD, blocks

pytestmark = pytest.mark.slow


def sphinx_build(source, output, *options):
    command = [sys.executable, "-m", "sphinx", "-W", "-n", "-q", *options, source, output]
    return subprocess.run(command, capture_output=True, text=True)


def manual_block(language):
    return blocks("site.md", language)[0]


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """site/ built by Sphinx alone."""
    folder = tmp_path_factory.mktemp("reference")
    built = sphinx_build(SITE, folder)
    assert (built.returncode, built.stderr) == (0, "")
    return folder


def test_the_inventory_lists_every_op(reference):
    with (reference / "objects.inv").open("rb") as file:
        inventory = InventoryFile.load(file, "", lambda _, address: address)
    assert set(inventory["tf:op"]) == set(installed_registry())


def test_the_manuals_project_embeds_one_op_and_links_another(reference, tmp_path):
    (tmp_path / "conf.py").write_text(manual_block("python").replace("out/site", str(reference)))
    (tmp_path / "index.rst").write_text(manual_block("rst"))
    built = sphinx_build(tmp_path, tmp_path / "html")
    assert (built.returncode, built.stderr) == (0, "")
    page = read(tmp_path, "html/index.html")
    assert "public Operation MatMul(" in text_of(page)
    assert "Public Function" not in text_of(page)
    assert 'href="#tf-op-MatMul"' in page
    assert 'href="https://example.com/ops/ops/Conv2D.html"' in page


def test_awkward_ops_build_cleanly_and_a_misspelt_one_is_a_warning(tmp_path):
    (tmp_path / "conf.py").write_text(f"extensions = ['opdoc.docs']\nopdoc_ops = {str(AWKWARD)!r}")
    names = re.findall(r'(?m)^(?:op \{| ) name: "(.+?)"', AWKWARD.read_text(encoding="utf-8"))
    (tmp_path / "index.rst").write_text("Ops\n===\n" + "".join(f"\n.. tf:op:: {name}\n" for name in names))
    for builder in ("html", "text"):
        built = sphinx_build(tmp_path, tmp_path / builder, "-b", builder)
        assert (built.returncode, built.stderr) == (0, "")
    page = read(tmp_path, "html/index.html")
    assert "<script>document.title" not in page
    assert "<mfrac>" in page
    assert "sqrt(a/(b + 1))" in read(tmp_path, "text/index.txt")
    assert dead_links(tmp_path / "html") == []

    (tmp_path / "index.rst").write_text("Ops\n===\n\n:tf:op:`Crowded` :tf:op:`Crowdd`\n\n.. tf:op:: Hostil\n")
    warnings = sphinx_build(tmp_path, tmp_path / "html").stderr
    assert warnings.count("WARNING") == 2
    assert "Crowdd" in warnings
    assert "Did you mean Hostile?" in warnings
