"""The site: beside tensorflow-docs, on a registry ten times the size, and its search."""

import shutil
import site
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import OPDOC, Row, best_cost, growth, run
from opdoc.cache import cache_folder

_PEER = "tensorflow-docs==2025.2.19.33219"
_PEER_JOB = """
import tensorflow as tf
from tensorflow_docs.api_generator import generate_lib

generate_lib.DocGenerator(
    root_title="raw_ops", py_modules=[("raw_ops", tf.raw_ops)], base_dir=tf.__path__[0], code_url_prefix=""
).build("out")
"""
_QUERIES = ("m", "mat", "matmul", "tf.linalg.matmul", "sparse segment", "inverse of a matrix", "cholseky")
# The time from a keystroke to its laid-out list, for the slowest query. The first one has to load the index too.
_TIME_SEARCH = """async (queries) => {
  const input = document.querySelector(".search input");
  const list = document.querySelector("#hits");
  const times = [];
  for (const query of queries) {
    const start = performance.now();
    const shown = new Promise((done) => new MutationObserver(done).observe(list, { childList: true }));
    input.value = query;
    input.focus();
    input.dispatchEvent(new Event("input"));
    await shown;
    list.offsetHeight;
    times.push((performance.now() - start) / 1000);
  }
  return [times[0], Math.max(...times.slice(1))];
}"""
_FRAME = 1 / 60


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # A failed case gives status 1, and is a result like any other.
        subprocess.run([*OPDOC, "conform", "--json", folder / "results.json"], capture_output=True, check=False)
        whole = (*OPDOC, "site", "--results", folder / "results.json", "-o", "out")
        ours, peer = best_cost(whole, 3), best_cost((_peer_python(), "-c", _PEER_JOB), 2)
        job = "`opdoc site`, with results"
        yield Row(job, ours.seconds, "`tensorflow-docs` on `tf.raw_ops`", peer.seconds, 1 / 4)
        yield Row(f"{job}: memory of all its processes", ours.megabytes, "the limit", 500, 1, "MB")

        run(*whole, cwd=folder)
        size = sum(file.stat().st_size for file in (folder / "out").rglob("*")) / 1e6
        yield Row(f"{job}: size on disk", size, "the limit", 500, 1, "MB")
        first, slowest = _search_times(folder / "out")
        yield Row("site search, first keystroke (loads the index)", first, "a frame at 60 Hz", _FRAME)
        yield Row("site search, slowest later keystroke", slowest, "a frame at 60 Hz", _FRAME)

        yield from growth("`opdoc site`", "site", "-o", "out")


def _peer_python() -> Path:
    """An environment for tensorflow-docs, made when first needed. It borrows this one's TensorFlow."""
    environment = cache_folder() / "benchmarks" / _PEER.replace("==", "-")
    python = environment / "bin" / "python"
    if not (environment / "ready").exists():
        run(sys.executable, "-m", "venv", "--clear", environment)
        next(environment.glob("lib/*/site-packages")).joinpath("opdoc.pth").write_text(site.getsitepackages()[0])
        run(python, "-m", "pip", "install", _PEER)
        (environment / "ready").touch()
    return python


def _search_times(folder: Path) -> tuple[float, float]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        runs = []
        for _ in range(3):
            page.goto((folder / "index.html").as_uri())
            runs.append(page.evaluate(_TIME_SEARCH, _QUERIES))
        return min(first for first, _ in runs), min(slowest for _, slowest in runs)
