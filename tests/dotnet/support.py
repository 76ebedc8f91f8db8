"""What the .NET tests share."""

from pathlib import Path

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
