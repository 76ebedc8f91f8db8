"""What the benchmark modules share. Each has `measure()`, which yields rows; `python -m benchmarks` prints them."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import psutil

from opdoc.registry import installed_registry
from opdoc.registry.installed import installed_tensorflow

OPDOC = (sys.executable, "-m", "opdoc")
HERE = Path(__file__).parent


@dataclass(frozen=True)
class Row:
    """One job beside its peer or floor, both measured in this run and in the same unit."""

    job: str
    ours: float
    peer_name: str
    peer: float
    limit: float | None = None  # The largest ours/peer that meets the target, if there is a target.
    unit: str = "s"


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of a few runs, in seconds: noise only ever adds time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run(*command: object, **options) -> str:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True, **options).stdout


@cache
def import_time() -> float:
    """The yardstick for commands: the time of `python -c "import tensorflow"`."""
    return best_time(lambda: run(sys.executable, "-c", "import tensorflow"))


def beside_import(job: str, *arguments: object, limit: float | None, repeats: int = 5, has_cache: bool = True) -> Row:
    """The time of `opdoc ARGUMENTS`, each run in an empty folder."""

    def command() -> None:
        with tempfile.TemporaryDirectory() as folder:
            run(*OPDOC, *arguments, cwd=folder, env=os.environ | ({} if has_cache else {"OPDOC_CACHE": folder}))

    return Row(job, best_time(command, repeats), "`import tensorflow`", import_time(), limit)


def best_cost(command: tuple[object, ...], repeats: int) -> Cost:
    """The shortest time of a few runs, each into an empty folder; and the memory of one more, which is watched."""
    return Cost(min(_cost(command, 0).seconds for _ in range(repeats)), _cost(command, 0.02).megabytes)


def _cost(command: tuple[object, ...], interval: float) -> Cost:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), cwd=folder, stdout=log, stderr=log)
        while interval and process.poll() is None:
            with contextlib.suppress(psutil.Error):
                # The proportional set size counts a page that forked workers share once.
                peak = max(peak, sum(one.memory_full_info().pss for one in (process, *process.children(True))))
            time.sleep(interval)
        if status := process.wait():
            log.seek(0)
            sys.stderr.buffer.write(log.read()[-4000:])
            raise subprocess.CalledProcessError(status, process.args)
        return Cost(time.perf_counter() - start, peak / 1e6)


def growth(job: str, *arguments: object, repeats: int = 1) -> Iterator[Row]:
    """How the time and memory of `opdoc ARGUMENTS` grow on ten times the ops, which are called as `MatMulCopy0` is."""
    with tempfile.TemporaryDirectory() as folder:
        # Copies have no cases, so the originals are renamed too: both sizes then do the same work for each op.
        small, large = (best_cost((*OPDOC, *arguments, "--ops", _copies(Path(folder), n)), repeats) for n in (1, 10))
    job, peer_name = f"{job}, {10 * len(installed_registry()):,} ops", "a tenth of them"
    yield Row(job, large.seconds, peer_name, small.seconds, 11)
    yield Row(f"{job}: memory", large.megabytes, peer_name, small.megabytes, 11, "MB")


def _copies(folder: Path, count: int) -> Path:
    """An OpList with `count` renamed copies of every installed op, prose included."""
    registry = installed_registry()
    op_list = type(registry.op_list)()
    for number in range(count):
        for name in registry:
            op_list.op.append(registry.op_def(name))
            op_list.op[-1].name = f"{name}Copy{number}"
    path = folder / f"copies-{count}.binpb"
    path.write_bytes(op_list.SerializeToString())
    return path


def compile_floor(folder: Path) -> Path:
    home, floor = installed_tensorflow().folder, folder / "floor"
    libraries = sorted(home.glob("libtensorflow_*.so.2"))
    run("cc", "-O2", f"-I{home}/include", HERE / "floor.c", *libraries, f"-Wl,-rpath,{home}", "-o", floor)
    return floor


def beside_c(
    language: str, program: Sequence[object], folder: Path, *, run_rounds: int, node_limit: float = 1.5
) -> Iterator[Row]:
    """A binding's `program` beside floor.c, which takes the same arguments and is compiled into `folder`."""
    floor = compile_floor(folder)
    for job, arguments, limit in (
        ("add a node", ("node", 20_000, 15), node_limit),
        ("a small run", ("run", 10_000, run_rounds), 1.5),
        ("a 100 MB tensor in and out", ("tensor", 3, 3), None),
    ):
        ours, theirs = zip(*((least(*program, *arguments), least(floor, *arguments)) for _ in range(3)), strict=True)
        yield Row(f"{language}: {job}", min(ours), "C", min(theirs), limit)
    # A third copy would make this 1.5.
    memory = least(*program, "memory", 1, 1)
    yield Row(f"{language}: memory for that tensor", memory, "one copy each way", 200, 1.1, "MB")


def least(*command: object) -> float:
    """The least of the numbers that a program prints."""
    environment = os.environ | {"TENSORFLOW_LIBRARY": str(installed_tensorflow().library)}
    return min(map(float, run(*command, env=environment).split()))
