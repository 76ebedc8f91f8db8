"""Finding a JDK that has the foreign function API."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from opdoc.errors import OpdocError

MINIMUM_VERSION = 22


@dataclass(frozen=True)
class Jdk:
    javac: Path
    version: str

    @property
    def java(self) -> Path:
        return self.javac.with_stem("java")

    @property
    def is_recent(self) -> bool:
        return int(re.split(r"\D", self.version)[0]) >= MINIMUM_VERSION


def find_jdk() -> Jdk:
    """The one in JAVA_HOME or else on PATH, whichever is recent enough."""
    found = _installed()
    for jdk in found:
        if jdk.is_recent:
            return jdk
    raise OpdocError(_complaint(found))


def old_jdk_notice() -> str:
    """A warning if there is a JDK, but none that can compile the bindings."""
    found = _installed()
    return _complaint(found) if found and not any(jdk.is_recent for jdk in found) else ""


def _complaint(found: list[Jdk]) -> str:
    cause = f"{found[0].javac} is version {found[0].version}" if found else "neither JAVA_HOME nor PATH has a javac"
    return (
        f"Java needs JDK {MINIMUM_VERSION} or later, for its foreign function API, but {cause}. Install one with "
        "`conda install -c conda-forge openjdk=25`, or from https://adoptium.net, and set JAVA_HOME to it."
    )


def _installed() -> list[Jdk]:
    home = os.environ.get("JAVA_HOME")
    compilers = (home and shutil.which("javac", path=Path(home, "bin")), shutil.which("javac"))
    versions = {Path(javac).absolute(): _version(Path(javac)) for javac in compilers if javac}
    return [Jdk(javac, version) for javac, version in versions.items() if version]


def _version(javac: Path) -> str:
    # The `release` file saves starting a JVM. A version manager's shim has none.
    release = javac.resolve().parent.with_name("release")
    if release.is_file():
        text = release.read_text("utf-8", "replace")
    else:
        done = subprocess.run([javac, "-version"], capture_output=True, encoding="utf-8", errors="replace")
        text = done.stdout + done.stderr
    match = re.search(r'^(?:JAVA_VERSION="|javac )(\d[^\s"]*)', text, re.M)
    return match[1] if match else ""
