"""The Jinja environment in which a template can read what it is given, and nothing else."""

import enum
import io
import types
from collections.abc import Iterator, Mapping, MappingView, Sequence, Set
from functools import cache
from numbers import Number
from pathlib import PurePath
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

_DATA = (Number, Sequence, Set, Mapping, MappingView, Iterator, enum.Enum, types.SimpleNamespace)
_JINJA_HELPERS = (
    jinja2.environment.TemplateModule,
    jinja2.runtime.BlockReference,
    jinja2.runtime.LoopContext,
    jinja2.runtime.Macro,
    jinja2.utils.Cycler,
    jinja2.utils.Namespace,
)
_ABSENT = object()
_PATH_SPELLINGS = ("name", "stem", "suffix", "suffixes", "parent", "parts", "as_posix")


class Sandbox(SandboxedEnvironment):
    """Jinja's own sandbox hides only private names, which would leave a template `Path.write_text`, and more."""

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        kind: type = type(obj)
        return _is_open(kind, attr)

    def getattr(self, obj: Any, attribute: str) -> Any:
        # The same answer as Jinja's, sooner, for what cannot be called.
        kind: type = type(obj)
        value = getattr(obj, attribute, _ABSENT) if _is_open(kind, attribute) else _ABSENT
        return super().getattr(obj, attribute) if value is _ABSENT or callable(value) else value


@cache
def _is_open(kind: type, attribute: str) -> bool:
    if attribute.startswith("_") or issubclass(kind, types.GeneratorType | io.IOBase):
        return False
    if issubclass(kind, PurePath):
        return attribute in _PATH_SPELLINGS
    if str(kind.__module__).startswith("opdoc."):
        return getattr(kind, "is_open_to_templates", True)
    return issubclass(kind, (*_DATA, *_JINJA_HELPERS))
