"""Which of a model's nodes have no kernel on a device."""

from collections.abc import Iterator, Sequence

from opdoc.model import AttrKind, DType, Op
from opdoc.model.devices import BASELINE, DEVICES
from opdoc.registry.kernels import Kernel, Kernels
from opdoc.versions.rules import Effect, Problem, dtype_name, dtype_numbers
from opdoc.versions.uses import Use

# What compiles a `jit_compile=True` function for the CPU.
(_COMPILER,) = (name for name, device in DEVICES.items() if device.compiles and not device.uses_tpu_build)
# Graph passes replace these before anything is compiled.
_REWRITTEN = {"Enter", "Exit", "LoopCond", "Merge", "NextIteration", "Switch", "ConfigureDistributedTPU"}
_REWRITTEN |= {"TPUCompilationResult", "TPUReplicateMetadata", "TPUReplicatedInput", "TPUReplicatedOutput"}
# At the top of a graph these stay on the host, and what they give becomes an argument of the compiled program.
_ARGUMENTS = {"Placeholder", "PlaceholderV2", "VarHandleOp", "_Arg", "_Retval"}

# The dtypes, by name, of each of a node's type attrs.
Types = tuple[tuple[str, tuple[str, ...]], ...]


def kernel_problems(
    op: Op, uses: Sequence[Use], kernels: Kernels, device: str | None, newest: Kernels | None
) -> Iterator[tuple[Problem, Sequence[Use]]]:
    """With no `device` it is the CPU, but if the `newest` release lacks a kernel too, another device may be meant."""
    if device and DEVICES[device].compiles:
        served = [use for use in uses if use.reach.is_served and not (use.is_top_level and op.name in _ARGUMENTS)]
        yield from ((_failure(op, text), group) for _, text, group in _lacking(op, served, kernels, device))
        return
    # A session places every node at the top of its graph, whether or not it is ever run.
    placed = [use for use in uses if use.reach.is_run or use.is_top_level]
    for types, text, group in _lacking(op, placed, kernels, device or BASELINE.name):
        if not device and newest and not _accepts(newest.of(op.name, BASELINE.name), types):
            text += ", so it runs only if another device has one; --device asks about that"
            yield Problem("no-kernel", Effect.UNJUDGED, op.name, text), group
        else:
            yield _failure(op, text), group
    for types, text, group in _lacking(op, [use for use in uses if use.reach.is_compiled], kernels, _COMPILER):
        can_fold = _accepts(kernels.of(op.name, BASELINE.name), types)
        if group := [use for use in group if not (can_fold and use.reach.is_constant)]:
            yield _failure(op, f"{text}, and it is in a function with `jit_compile=True`"), group


def _failure(op: Op, text: str) -> Problem:
    return Problem("no-kernel", Effect.FAILS, op.name, text)


def _lacking(op: Op, uses: Sequence[Use], kernels: Kernels, device: str) -> Iterator[tuple[Types, str, list[Use]]]:
    if not uses or (DEVICES[device].compiles and op.name in _REWRITTEN):
        return
    by_types: dict[Types, list[Use]] = {}
    for use in uses:
        by_types.setdefault(_types(op, use), []).append(use)
    available = kernels.of(op.name, device)
    for types, group in by_types.items():
        if _accepts(available, types):
            continue
        # Name each attr whose dtype no kernel takes. If only their combination is at fault, name every limited one.
        unsupported = [pair for pair in types if not _accepts(available, (pair,))]
        unsupported = unsupported or [pair for pair in types if any(pair[0] in kernel for kernel in available)]
        text = f"no {device.upper()} kernel"
        if available:
            text += " for " + " with ".join(f"`{attr}` = `{', '.join(dtypes)}`" for attr, dtypes in unsupported)
        yield types, text, group


def _types(op: Op, use: Use) -> Types:
    found = []
    for attr in op.attrs:
        if attr.kind is AttrKind.TYPE:
            if attr.name in use.attrs:
                names = list(map(dtype_name, dtype_numbers(use.attrs[attr.name])))
            else:
                defaults = attr.default if isinstance(attr.default, tuple) else (attr.default,)
                names = [dtype.name for dtype in defaults if isinstance(dtype, DType)]
            found.append((attr.name, tuple(dict.fromkeys(names))))
    return tuple(found)


def _accepts(kernels: Sequence[Kernel], types: Types) -> bool:
    return any(
        all({dtype.name for dtype in kernel[attr]}.issuperset(names) for attr, names in types if attr in kernel)
        for kernel in kernels
    )
