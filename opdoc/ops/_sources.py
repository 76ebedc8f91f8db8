"""The text of each function, from the template that `opdoc bindings --lang python` uses.

All are rendered at once and cached, so that a later process need load neither Jinja nor the registry.
"""

import marshal
import sys
from functools import cache
from pathlib import Path

from opdoc.cache import cached
from opdoc.registry.installed import installed_tensorflow
from opdoc.shipped import TEMPLATES

_PACKAGE = Path(__file__).parents[1]


@cache
def by_name() -> dict[str, bytes]:
    """For each function and each named tuple of outputs, a module that defines it."""
    writers = (*(TEMPLATES / "python").glob("*"), *_PACKAGE.glob("languages/python/*.py"), *_PACKAGE.glob("text/*.py"))
    key = f"python-{sys.implementation.cache_tag}-{installed_tensorflow().key(Path(__file__), *sorted(writers))}"
    sources: dict[str, bytes] = marshal.loads(cached(key, _render))
    return sources


def _render() -> bytes:
    from opdoc.languages.base import Context
    from opdoc.languages.python import Python
    from opdoc.registry import installed_registry

    language = Python(Context(installed_registry()))
    sources: dict[str, bytes] = {}
    for op in language.context.registry.values():
        function = language.function(op)
        sources |= dict.fromkeys(filter(None, (function.name, function.tuple_name)), language.module([op]).encode())
    return marshal.dumps(sources)
