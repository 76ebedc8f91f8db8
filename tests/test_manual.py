"""The manual's links lead somewhere, and the examples of its pages on commands and conformance run."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from opdoc.cases import specs_by_op
from opdoc.conformance.faults import KnownFaults
from opdoc.conformance.results import read_results
from opdoc.registry import installed_registry
from tests.support import REPOSITORY, blocks, readme_figure, run

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.linux
@pytest.mark.slow
@pytest.mark.parametrize("page", ["commands.md", "conformance.md", "cases.md", "generated-inputs.md"])
def test_the_commands_run(page, tmp_path):
    (tmp_path / "my_cases.py").write_text(*blocks("cases.md", "python"), encoding="utf-8")
    script = "\n".join(blocks(page, "sh"))
    assert "opdoc" in script
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}", "PYTEST_ADDOPTS": ""}
    subprocess.run(["sh", "-e", "-c", script], cwd=tmp_path, env=environment, check=True)


@pytest.mark.slow
def test_the_readmes_fault_and_counts_are_real():
    (source,) = blocks(PAGES[0], "python")
    assert run(sys.executable, "-c", source).stdout.split() == re.findall(r"# (.*)", source)
    assert len(installed_registry()) == readme_figure("which has")
    assert sum(map(bool, specs_by_op(installed_registry()).values())) >= readme_figure("generated-inputs.md) for")


def test_the_sample_files_load(tmp_path):
    (tmp_path / "faults.toml").write_text(*blocks("conformance.md", "toml"))
    (tmp_path / "results.json").write_text(*blocks("conformance.md", "json"))
    (tmp_path / "generated.toml").write_text(*blocks("generated-inputs.md", "toml"))
    faults = KnownFaults("", [tmp_path / "faults.toml", tmp_path / "generated.toml"])
    assert "MyOp" in faults.ops
    assert "wrong value" in [fault.kind for fault in faults.of_generated("MyErfc")]
    assert [row.op for row in read_results(tmp_path / "results.json").rows] == ["Neg"]
