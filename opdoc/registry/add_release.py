"""A maintainer's script, `python -m opdoc.registry.add_release 2.23`, that bundles a release from its real wheel."""

import os
import subprocess
import sys
import tempfile

from opdoc.registry.bundled import RELEASES, SUFFIX

if __name__ == "__main__":
    for release in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            # The native library is all that is opened, so the wheel needs none of its dependencies.
            install = ["pip", "install", "--quiet", "--no-deps", "--no-compile", "--target", folder]
            subprocess.run([sys.executable, "-m", *install, f"tensorflow-cpu=={release}.*"], check=True)
            snapshot = ["opdoc", "snapshot", "--structure-only", "--kernels", "-o", f"{RELEASES / release}{SUFFIX}"]
            subprocess.run([sys.executable, "-m", *snapshot], check=True, env=os.environ | {"PYTHONPATH": folder})
