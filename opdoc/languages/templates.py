"""The Jinja templates: those that opdoc ships, under any that the user supplies."""

import contextlib
import marshal
import sys
import traceback
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import jinja2

from opdoc.cache import cached, fingerprint
from opdoc.errors import OpdocError
from opdoc.inputs import MEGABYTE, read_text
from opdoc.languages.sandbox import Sandbox
from opdoc.shipped import TEMPLATES


class _OwnTemplates(jinja2.Environment):
    """For when there are only opdoc's own. They need no sandbox, and what Jinja compiles them to can be kept."""

    def compile(self, source: Any, name: str | None = None, filename: str | None = None, *more: Any) -> Any:
        compile_now = partial(super().compile, source, name, filename, *more)
        if filename is None:
            return compile_now()
        files = Path(filename), Path(__file__), Path(jinja2.__file__)
        key = f"template-{sys.implementation.cache_tag}-{fingerprint(*files)}"
        return marshal.loads(cached(key, lambda: marshal.dumps(compile_now())))


class Templates:
    """A file in `overrides` replaces the shipped file of the same relative path. `*.html*` ones are autoescaped."""

    is_open_to_templates = False  # It reads files.

    def __init__(self, overrides: Path | None = None) -> None:
        if overrides and not overrides.is_dir():
            raise OpdocError(f"{overrides}: no such folder. --templates takes a folder laid out like {TEMPLATES}.")
        self.overrides = overrides
        self.folders = [overrides, TEMPLATES] if overrides else [TEMPLATES]
        shipped = jinja2.FileSystemLoader(TEMPLATES)
        self.environment = (Sandbox if overrides else _OwnTemplates)(
            # `{% extends "!name" %}` reaches the shipped template, as it does in Sphinx.
            loader=jinja2.ChoiceLoader(
                [jinja2.FileSystemLoader(self.folders, "utf-8-sig"), jinja2.PrefixLoader({"": shipped}, "!")]
            ),
            undefined=jinja2.StrictUndefined,
            autoescape=lambda name: ".html" in (name or ""),
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )
        self._loaded: dict[str, jinja2.Template] = {}

    def render(self, template: str, /, **variables: object) -> str:
        try:
            if template not in self._loaded:
                self._loaded[template] = loaded = self.environment.get_template(template)
                loaded.globals = dict(loaded.globals)  # Every render copies them, which is slow from a ChainMap.
            return self._loaded[template].render(variables)
        except Exception:
            with self.blaming_overrides():
                raise

    def copy(self, folder: str) -> Iterator[tuple[str, str]]:
        """The path and text of each file in a folder of plain source, such as a runtime."""
        found = {
            file.relative_to(root / folder).as_posix(): file
            for root in reversed(self.folders)
            for file in (root / folder).rglob("*")
            if file.is_file()
        }
        for name, file in sorted(found.items()):
            yield name, read_text(file, "a source file", 16 * MEGABYTE).replace("\r\n", "\n")

    @contextlib.contextmanager
    def blaming_overrides(self) -> Iterator[None]:
        """Turns an error inside one of the user's templates into a message with its file and line."""
        try:
            yield
        except Exception as error:
            if self.overrides is None:
                raise
            if isinstance(error, UnicodeDecodeError):
                raise OpdocError(f"{self.overrides}: a template is not UTF-8 text. Save it as UTF-8.") from None
            for frame in reversed(traceback.extract_tb(error.__traceback__)):
                if Path(frame.filename).is_relative_to(self.overrides) and not frame.filename.endswith(".py"):
                    raise OpdocError(f"{frame.filename}:{frame.lineno}: {error}. Correct the template.") from None
            raise
