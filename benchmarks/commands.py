"""Whole commands, beside the time of `import tensorflow`, and on a registry ten times the size."""

from collections.abc import Iterator

from benchmarks.harness import Row, beside_import, growth


def measure() -> Iterator[Row]:
    yield beside_import("`opdoc list`", "list", limit=0.1)
    yield beside_import("`opdoc show MatMul`, six languages", "show", "MatMul", limit=0.05)
    yield beside_import("`opdoc show MatMul`, cold cache", "show", "MatMul", limit=1, has_cache=False)
    yield beside_import("`opdoc bindings`, six languages", "bindings", "-o", "out", limit=1, repeats=3)
    yield beside_import("`opdoc conform MatMul`", "conform", "MatMul", limit=None, repeats=2)
    yield beside_import("`opdoc conform`, all ops", "conform", limit=8, repeats=2)
    yield beside_import("`opdoc build`", "build", "-o", "out", limit=None, repeats=1)
    yield from growth("`opdoc bindings`, six languages", "bindings", "-o", "out")
    yield from growth("`opdoc show`, six languages", "show", "MatMulCopy0", repeats=3)
