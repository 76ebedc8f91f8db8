"""What the .NET tests share."""

from pathlib import Path

COMPILED = ("csharp", "vb", "fsharp")
ALL = ("csharp", "vb", "cpp", "fsharp")


def program(name):
    return (Path(__file__).with_name("programs") / name).read_text(encoding="utf-8")


def observations(output):
    """The test programs print a name, a tab and what they saw."""
    return dict(line.split("\t", 1) for line in output.splitlines() if "\t" in line)


def build_cleanly(sdk, project, command="build"):
    """Builds as a user would, and fails on any warning."""
    done = sdk.run(command, project, "--disable-build-servers", "-warnaserror", cwd=project.parent)
    assert done.returncode == 0, done.stdout[-4000:]
