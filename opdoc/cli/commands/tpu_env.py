import re
import shutil
import subprocess
import sys
from pathlib import Path

import click

from opdoc.cli.options import PATH
from opdoc.errors import OpdocError
from opdoc.progress import status
from opdoc.registry.tpu_build import DISTRIBUTION, find_tpu_build

_OURS = "opdoc-tpu"  # The environment's prompt, which tells it from one that opdoc must not change.


@click.command(
    epilog="\b\nExample:\n  opdoc tpu-env tpu-env\n  opdoc conform --device tpu-lowered --tpu-python tpu-env/bin/python"
)
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--release", default="2.20.0", show_default=True, metavar="VERSION", help=f"Of {DISTRIBUTION}.")
@click.option("--hardware", is_flag=True, help="Add libtpu, the driver that `--device tpu` needs.")
def command(folder: Path, release: str, hardware: bool) -> None:
    """Download the TPU build of TensorFlow into an environment of its own, and print its interpreter."""
    if not re.fullmatch(r"\d[\w.]*", release):
        raise OpdocError(f"{release!r} is not a version. Give one such as 2.20.0.")
    if sys.platform != "linux":
        raise OpdocError(f"{DISTRIBUTION} exists for Linux on x86-64 only. Run this there, or under WSL.")
    settings = folder / "pyvenv.cfg"
    is_ours = settings.is_file() and _OURS.encode() in settings.read_bytes()
    if not is_ours and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise OpdocError(f"{folder}: holds files that opdoc did not write. Give a new folder.")
    python = folder.absolute() / "bin" / "python"
    uv = shutil.which("uv")
    pip = [str(python), "-P", "-m", "pip", "install", "--no-warn-conflicts"]  # It would warn that libtpu is absent.
    install = [uv, "pip", "install", "--python", str(python)] if uv else pip
    venv = [sys.executable, "-P", "-m", "venv", "--prompt", _OURS]  # -P: import nothing from the working folder.
    _run([*venv, *["--without-pip"] * bool(uv), str(folder.absolute())])
    status(f"Installing {DISTRIBUTION} {release} in {folder}")
    _run([*install, "--no-deps", f"{DISTRIBUTION}=={release}"])
    _run([*install, *find_tpu_build(python).wanted(with_driver=hardware)])
    click.echo(python)


def _run(command: list[str]) -> None:
    if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
        raise OpdocError(
            f"`{' '.join(command[:6])} ...` failed, for the reason above. {DISTRIBUTION} exists for Linux on x86-64"
            " only. Remove the cause and run this again."
        )
