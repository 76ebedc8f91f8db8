"""`[tool.opdoc]` in the user's pyproject.toml: defaults for the options of the same names."""

import os
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import click

from opdoc.errors import OpdocError
from opdoc.inputs import MEGABYTE, decode, read_at_most, read_bytes
from opdoc.progress import status

MAX_SETTINGS_BYTES = 4 * MEGABYTE

_LISTS = ("library", "only", "exclude", "lang", "cases", "known-faults", "api-defs")
_KEYS = (*_LISTS, "ops", "templates", "namespace", "package", "title", "logo")
_PATHS = ("library", "cases", "known-faults", "ops", "api-defs", "templates", "logo")
_CODE = ("library", "cases", "templates")  # Templates are sandboxed, but `conform` runs the programs that they make.
_REPOSITORY_MARKS = (".git", ".hg", ".jj", ".svn")

# These commands have an option of the same name that means something else.
_NOT_FOR = {"conform": ("lang",), "diff": ("only", "exclude")}


def nearest_settings() -> Path | None:
    """The pyproject.toml of the project that the working folder is in, if it has anything for opdoc."""
    try:
        for folder in _folders_to_search():
            if not os.path.isfile(path := folder / "pyproject.toml"):
                continue
            if _is_own(path):
                return path if _mentions_opdoc(path) else None
            if os.access(path, os.R_OK) and _mentions_opdoc(path):
                status(f"opdoc: passing over {str(path)!r}, which another user owns. --settings reads it.")
    except OSError:
        pass
    return None


def _folders_to_search() -> Iterator[Path]:
    for folder in (Path.cwd(), *Path.cwd().parents):
        yield folder
        if any(os.path.lexists(folder / mark) for mark in _REPOSITORY_MARKS):
            return


def _is_own(path: Path) -> bool:
    """Of a link, both ends count. Windows has no owner in what `stat` gives."""
    return not hasattr(os, "geteuid") or {path.lstat().st_uid, path.stat().st_uid} == {os.geteuid()}


def _mentions_opdoc(path: Path) -> bool:
    """Without parsing, since a broken file that is meant for other tools is no reason to stop."""
    return bool(re.search(rb"(?m)tool\W+opdoc|^\W*opdoc\W*[=.]", read_at_most(path, MAX_SETTINGS_BYTES + 1)))


def defaults_for(name: str, command: click.Command, path: Path, *, is_required: bool) -> dict[str, Any]:
    """The settings in `path` that apply to the command `name`, by the names of its parameters."""
    return {
        str(parameter.name): _announced(path, key, value) if key in _CODE else value
        for key, value in read_settings(path, is_required=is_required).items()
        for parameter in command.params
        if f"--{key}" in parameter.opts and key not in _NOT_FOR.get(name, ())
    }


def _announced(path: Path, key: str, value: str | list[str]) -> Callable[[], str | list[str]]:
    """Click calls a default only if the command line does not replace it, and before the command starts."""

    @cache
    def default() -> str | list[str]:
        for item in [value] if isinstance(value, str) else value:
            status(f"opdoc: loading code from {item!r}, as `{key}` in {str(path)!r} asks. --no-settings prevents it.")
        return value

    return default


def read_settings(path: Path, *, is_required: bool = False) -> dict[str, Any]:
    import tomllib

    text = decode(read_bytes(path, "a TOML file", MAX_SETTINGS_BYTES), path)
    try:
        tools = tomllib.loads(text).get("tool")
    except RecursionError:
        raise OpdocError(f"{path}: nested too deeply to be read. Correct the file.") from None
    except ValueError as error:
        place = re.search(r" \(at line (\d+), .*", str(error))
        line = place[1] if place else text.count("\n") + 1
        raise OpdocError(f"{path}:{line}: not TOML: {str(error).partition(' (at ')[0][:200]}. Correct it.") from None
    table = tools.get("opdoc") if isinstance(tools, dict) else None
    if table is None and not is_required:
        return {}
    if not isinstance(table, dict):
        raise OpdocError(f"{path}: there is no [tool.opdoc] table. Put the settings under that heading.")
    settings = {}
    for key, value in table.items():
        try:
            settings[key] = _setting(key, value, path.parent)
        except ValueError as error:
            raise OpdocError(f"{path}:{_line_of(key, text)}: {error}") from None
    return settings


def _setting(key: str, value: object, folder: Path) -> str | list[str]:
    if key not in _KEYS:
        import difflib

        near = difflib.get_close_matches(key[:80], _KEYS, n=1)
        remedy = f"Did you mean {near[0]}?" if near else f"The settings are {', '.join(sorted(_KEYS))}."
        raise ValueError(f"[tool.opdoc] has no setting {key[:80]!r}. {remedy}")
    items: list[Any] = value if isinstance(value, list) and key in _LISTS else [value]
    if not all(isinstance(item, str) and item and "\0" not in item for item in items):
        wanted = "a string or a list of strings" if key in _LISTS else "a string"
        raise ValueError(f"{key} must be {wanted}, in quotes and not empty; it is {value!r:.60}.")
    if key == "lang":
        return [_languages(",".join(items))]
    if key in _PATHS:
        items = [item if _is_name(key, item) else str(folder / item) for item in items]
    return items if key in _LISTS else str(items[0])


def _languages(names: str) -> str:
    from opdoc.cli.options import CommaList
    from opdoc.languages import LANGUAGES

    try:
        return ",".join(CommaList(LANGUAGES).convert(names, None, None))
    except click.BadParameter as error:
        raise ValueError(f"lang: {error.message}") from None


def _is_name(key: str, value: str) -> bool:
    """Whether `value` is a release or `installed`, where a path could stand too."""
    from opdoc.registry.bundled import release_of
    from opdoc.registry.sources import INSTALLED

    return key in ("ops", "api-defs") and (value == INSTALLED or (key == "ops" and release_of(value) is not None))


def _line_of(key: str, text: str) -> int:
    table = re.search(r"tool\W+opdoc", text)
    start = table.start() if table else 0
    found = re.compile(rf"(?m)^[^#\n]*?(?<![\w-]){re.escape(key[:200])}[\"']?[ \t]*[=.\]]").search(text, start)
    return text.count("\n", 0, found.end() if found else start) + 1
