"""Where a model is to run: what `--against`, `--device` and `--library` stand for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from opdoc.errors import OpdocError
from opdoc.model.devices import DEVICES
from opdoc.registry import Registry
from opdoc.registry.bundled import release_of, release_registry, releases
from opdoc.registry.kernels import Kernels, installed_kernels, kernels_for, recorded_kernels, tpu_kernels
from opdoc.registry.libraries import holds_code, library_registry
from opdoc.registry.op_lists import read_registry
from opdoc.registry.sources import INSTALLED, named_registry, title_of


@dataclass(frozen=True)
class CustomOps:
    """Ops that will be loaded beside TensorFlow's own."""

    registry: Registry
    kernels: Kernels | None  # None if they are not known.
    snapshot: str = ""  # The name of the file that stands for the libraries, if one does.

    def origin(self, op: str) -> str:
        return self.snapshot or self.registry.origins[op].name


@dataclass(frozen=True)
class Target:
    registry: Registry
    kernels: Kernels | None  # None if they are not known.
    device: str | None = None  # None is the CPU too, but allows that the model may be meant for another device.
    custom: tuple[CustomOps, ...] = ()
    title: str = ""  # Such as "TensorFlow 2.15.1".
    kernels_from: str = ""  # Whose kernels they are, if not the registry's own.


def find_target(against: str, device: str | None = None, libraries: Sequence[Path] = ()) -> Target:
    code = [path for path in libraries if holds_code(path)]
    custom = [_snapshot(path, read_registry(path)) for path in libraries if path not in code]
    if code:
        loaded = library_registry(code)
        custom.insert(0, CustomOps(loaded, kernels_for(loaded)))
    registry = named_registry(against)
    title = title_of(against, registry)
    if _is_custom(registry):
        custom.append(_snapshot(Path(against), registry))
        base = registry.tensorflow if release_of(registry.tensorflow) in releases() else INSTALLED
        registry = named_registry(base)
        title = f"{title_of(base, registry)} with {against}"
    target = Target(registry, None, device, tuple(custom), title)
    if device and DEVICES[device].uses_tpu_build:
        return replace(target, kernels=tpu_kernels(), kernels_from="tensorflow-tpu 2.20")
    if own := installed_kernels() if registry.is_installed else recorded_kernels(registry):
        return replace(target, kernels=own)
    if (release := release_of(registry.tensorflow)) and release in releases():
        return replace(target, kernels=release_kernels(release), kernels_from=f"TensorFlow {release}")
    return target


@cache
def release_kernels(release: str) -> Kernels | None:
    return recorded_kernels(release_registry(release))


def _is_custom(registry: Registry) -> bool:
    return "Const" not in registry and release_registry(releases()[-1]).keys().isdisjoint(registry)


def _snapshot(path: Path, registry: Registry) -> CustomOps:
    if "Const" in registry:
        raise OpdocError(f"{path}: this is a snapshot of TensorFlow's own ops. Give it to --against.")
    return CustomOps(registry, recorded_kernels(registry), path.name)
