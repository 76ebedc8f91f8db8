"""Building .NET projects with the SDK, once for each distinct set of sources."""

import io
import os
import re
import shutil
import subprocess
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from opdoc.errors import OpdocError
from opdoc.languages.building import CompileError, Files, cached_build

_MAJOR_VERSION = 10
_DIAGNOSTIC = re.compile(r"^\s*(?:(.+?)\(\d+[\d,]*\)|\w+) ?: (error (?:CS|BC|FS)\d+: .*?)(?: \[[^\[\]]*\])?$", re.M)
_ENVIRONMENT = {
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
    "DOTNET_CLI_UI_LANGUAGE": "en",
    "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
    "DOTNET_EnableDiagnostics": "0",  # Or a killed process leaves its pipes behind.
    "DOTNET_NOLOGO": "1",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",  # Slim systems have no ICU.
    # The compilers run for seconds, too briefly for profiling or a server's collector to pay.
    "DOTNET_TieredPGO": "0",
    "DOTNET_gcServer": "0",
    "DOTNET_GCgen0size": "8000000",
}


@dataclass(frozen=True)
class Sdk:
    executable: Path
    version: str

    @property
    def environment(self) -> dict[str, str]:
        return _ENVIRONMENT | {"DOTNET_ROOT": str(self.executable.parent)}

    def run(self, *arguments: str | Path, cwd: Path) -> subprocess.CompletedProcess[str]:
        command = [self.executable, *arguments]
        environment = os.environ | self.environment
        return subprocess.run(
            command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", errors="replace"
        )

    def build(self, sources: Files, project: str) -> dict[str, bytes]:
        """The files that building `project` makes. Raises CompileError if the source is at fault."""

        def compile_in(root: Path) -> dict[str, Path]:
            options = ["--configuration=Release", "--disable-build-servers", "--verbosity=quiet", "-p:DebugType=none"]
            isolation = ["-p:ImportDirectoryBuildProps=false", "-p:ImportDirectoryBuildTargets=false"]
            done = self.run("build", project, *options, *isolation, cwd=root)
            if done.returncode:
                raise _failure(done.stdout + done.stderr)
            return {file.name: file for file in (root / project).parent.glob("bin/Release/*/*.*")}

        archive = cached_build("dotnet", f"{self.version} {project}", sources, compile_in)
        with zipfile.ZipFile(io.BytesIO(archive)) as built:
            return {name: built.read(name) for name in built.namelist()}


@cache
def find_sdk() -> Sdk:
    root = os.environ.get("DOTNET_ROOT")
    for executable in filter(None, (shutil.which("dotnet"), root and shutil.which("dotnet", path=root))):
        listed = subprocess.run([executable, "--list-sdks"], capture_output=True, encoding="utf-8", errors="replace")
        for version, major, folder in reversed(re.findall(r"^((\d+)\S*) \[(.+)\]$", listed.stdout, re.M)):
            if int(major) >= _MAJOR_VERSION:
                return Sdk(Path(folder).with_name(Path(executable).name), version)
    raise OpdocError(
        f"C#, VB and F# need the .NET {_MAJOR_VERSION} SDK, and neither PATH nor DOTNET_ROOT has it. Install it with "
        f"`conda install -c conda-forge dotnet-sdk={_MAJOR_VERSION}`, or from https://dotnet.microsoft.com/download."
    )


def _failure(output: str) -> Exception:
    by_file: dict[str, str] = {}
    for path, message in _DIAGNOSTIC.findall(output):
        by_file.setdefault(Path(path).name, message)
    if by_file:
        return CompileError(by_file)
    cause = next((line for line in output.splitlines() if "error" in line), output).strip()
    return OpdocError(f"`dotnet build` failed: {cause[:600]}. Check the .NET SDK, and any project in --templates.")
