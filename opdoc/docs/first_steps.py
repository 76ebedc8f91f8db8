"""The commands that take a reader from nothing to a running sample."""

import shlex

from opdoc.languages.base import Context, Language

_FOLDER = "bindings"
_TITLES = {"sh": "Shell", "powershell": "PowerShell"}


def first_commands(language: Language) -> dict[str, str]:
    """By the title of each shell."""
    write = shlex.join(["opdoc", "bindings", "--lang", language.name, *_options(language.context), "-o", _FOLDER])
    folder = f"{_FOLDER}/{language.name}"
    return {_TITLES[shell]: "\n".join([write, *language.first_commands(folder, shell)]) for shell in language.shells}


def _options(context: Context) -> list[str]:
    """What `opdoc bindings` needs to be told, to write the methods that the site describes."""
    registry = context.registry
    libraries = [registry.libraries_name] if registry.libraries_name else [one.name for one in registry.libraries]
    options = [word for library in libraries for word in ("--library", library)]
    options += [] if registry.is_installed else ["--ops", registry.tensorflow or "ops.pbtxt"]
    options += ["--namespace", context.namespace] if context.namespace else []
    return options + (["--package", context.package] if context.package else [])
