"""What the .NET tests share."""

import contextlib
from pathlib import Path

from opdoc.cases import cases_by_op
from opdoc.cases.kit import NotApplicable

COMPILED = ("csharp", "vb", "fsharp")
ALL = ("csharp", "vb", "cpp", "fsharp")
EAGER_PRINTS = "[[21], [49]] [[1], [1]] [[21, 49]] [21] [1, 4] [0.5, 0]"  # What programs/Eager.* print first.


def program(name):
    return (Path(__file__).with_name("programs") / name).read_text(encoding="utf-8")


def observing(name):
    """A C# program that prints what it observes."""
    return program(name) + program("Observing.cs")


def build_cleanly(sdk, project, command="build"):
    """Builds as a user would, and fails on any warning."""
    done = sdk.run(command, project, "--disable-build-servers", "-warnaserror", cwd=project.parent)
    assert done.returncode == 0, done.stdout[-4000:]


def cpp_examples(cpp):
    """Every written case as a program, with a graph and eagerly."""
    registry, examples = cpp.context.registry, []
    for case in (case for cases in cases_by_op(registry).values() for case in cases if not case.is_guess):
        with contextlib.suppress(NotApplicable):
            built = case.build(registry).program
            examples += [cpp.example(built), *([cpp.eager_example(built)] if built.can_run_eagerly else [])]
    assert len(examples) > 2 * len(registry)
    return examples
