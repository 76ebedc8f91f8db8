"""What the Java tests share."""

import subprocess
from pathlib import Path

# So that any growth is native.
FIXED_HEAP = ["-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC"]


def program(name):
    return (Path(__file__).with_name("programs") / name).read_text(encoding="utf-8")


def build_cleanly(jdk, project):
    """Compiles a project with every warning and Javadoc check on, and returns the folder of classes."""
    checks = ["-Xlint:all", "-Xdoclint:all/protected", "-Werror", "--release", "22"]
    run_tool(jdk.javac, project, *checks, "-parameters", "-d", "target/classes")
    return project / "target/classes"


def run_tool(tool, project, *options):
    sources = sorted(file.relative_to(project) for file in (project / "src/main/java").rglob("*.java"))
    (project / "sources.txt").write_text("\n".join(map(str, sources)), encoding="utf-8")
    command = [tool, "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", *options, "@sources.txt"]
    done = subprocess.run(command, cwd=project, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, (done.stdout + done.stderr)[:4000]
