"""A testee is a long-lived process that runs programs through one binding and reports what happened.

Each compiled language has a module here (`dotnet`, `java`) with two functions:

    check_toolchain() -> None
        Raises OpdocError, saying how to install what is missing. Called before any long work.
    prepare(language: Language, programs: Mapping[str, Program]) -> Launch
        Builds, or finds in the cache, a testee for these programs, keyed by case id.

The supervisor starts one testee a core and restarts any that dies. Its working folder is a scratch folder that is
emptied between cases, and `TENSORFLOW_LIBRARY` is set. A reply is one line on stdout: `@opdoc ` and then JSON. Any
other output is ignored, since ops print too. The testee first replies `{}`, once TensorFlow is loaded. Then, until
stdin ends, it reads a line holding a case id, runs that program in a new graph and session, and replies with one of:

    {"graph": BASE64, "outputs": [TENSOR, ...]}     The GraphDef; no outputs if the program is only built.
    {"error": {"code": 3, "message": "..."}}        TensorFlow's status code, or 0 for any other exception.

    TENSOR is {"dtype": 1, "shape": [2, 3], "data": BASE64}, with the bytes as TensorFlow holds them,
           or {"dtype": 7, "shape": [2], "strings": [BASE64, ...]}.

A testee that runs cases in a child process may report the child's end as `{"died": EXIT_STATUS}`. It is then sent the
line `restart`, and replies `{}` once it is ready again.

The judge finds nodes by the graph's structure, so only placeholders need their names from the program.
"""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

REPLY_PREFIX = "@opdoc "
RESTART = "restart"


@dataclass(frozen=True)
class Launch:
    command: Sequence[str]  # With absolute paths. Never started if every case is broken.
    environment: Mapping[str, str] = field(default_factory=dict)  # Added to opdoc's own.
    # Cases whose source did not compile, with the compiler's message. They fail, and are never requested.
    broken: Mapping[str, str] = field(default_factory=dict)


def empty_folder(folder: Path) -> None:
    for entry in folder.iterdir():
        (shutil.rmtree if entry.is_dir() and not entry.is_symlink() else Path.unlink)(entry)
