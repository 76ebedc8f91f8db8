"""The main job as a user gets it: from the wheel, away from the checkout, and watched for side effects."""

import os
import re
import shutil
import site
import subprocess
import sys
from types import SimpleNamespace

import pytest

from opdoc.conformance.results import read_results
from opdoc.registry import installed_registry
from tests.support import REPOSITORY, require

pytestmark = [pytest.mark.slow, pytest.mark.linux]


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    strace = require(shutil.which("strace"), "strace")
    root = tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", root], cwd=REPOSITORY, check=True)
    subprocess.run([sys.executable, "-m", "venv", root / "venv"], check=True)
    subprocess.run([root / "venv/bin/pip", "install", "--no-deps", "--no-index", *root.glob("*.whl")], check=True)
    # The dependencies are borrowed. Their folder's own .pth files, which point to the checkout, are not read.
    (next(root.glob("venv/lib/*/site-packages")) / "borrowed.pth").write_text(site.getsitepackages()[0])

    home = root / "my wörk"
    (home / "tmp").mkdir(parents=True)
    calls = "trace=connect,listen,sendto,sendmsg,openat,mkdir,mkdirat,creat"
    watch = [strace, "-f", "--seccomp-bpf", "-qq", "-e", calls, "-e", "signal=none", "-o", root / "calls"]
    done = subprocess.run(
        [*watch, root / "venv/bin/opdoc", "build", "-o", "out"],
        cwd=home,
        env={"PATH": os.defpath, "HOME": home, "TMPDIR": home / "tmp", "PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr[-4000:]
    return SimpleNamespace(root=root, home=home, done=done, calls=(root / "calls").read_text().splitlines())


def test_it_makes_all_three_parts_and_says_what_to_open(build):
    out = build.home / "out"
    assert {folder.name for folder in (out / "bindings").iterdir()} == {
        "csharp",
        "vb",
        "cpp",
        "fsharp",
        "java",
        "python",
    }
    assert {row.op for row in read_results(out / "conformance.json").rows} == set(installed_registry())
    assert "[3/3]" in build.done.stderr
    assert build.done.stdout.endswith("Open out/site/index.html\n")
    assert (out / "site/index.html").is_file()


def test_it_reads_nothing_of_the_checkout(build):
    read = [call for call in build.calls if re.search(rf'"{re.escape(str(REPOSITORY))}/(opdoc|templates|site)/', call)]
    assert not read


def test_it_uses_no_network(build):
    # `bind` is not traced: importing urllib3 binds a loopback socket and closes it, to see whether IPv6 works.
    assert not [call for call in build.calls if "AF_INET" in call or "listen(" in call]


def test_it_writes_only_to_its_output_cache_and_scratch_folders(build):
    writes = [call for call in build.calls if re.search(r"O_WRONLY|O_RDWR|(mkdir(at)?|creat)\(", call)]
    paths = {re.search('"(.*?)"', call)[1] for call in writes if "EEXIST" not in call}
    allowed = (f"{build.root}/my w", "/dev/null", "/dev/shm/sem.", "/proc/self/")
    assert len(paths) > len(installed_registry())
    assert not [path for path in paths if (path.startswith("/") and not path.startswith(allowed)) or ".." in path]
    assert not list((build.home / "tmp").iterdir())
