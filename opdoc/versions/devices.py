"""Which of a model's nodes have no kernel on a device."""

from collections.abc import Iterator, Sequence

from opdoc.model import AttrKind, DType, Op
from opdoc.model.devices import DEVICES
from opdoc.registry.kernels import Kernel, Kernels
from opdoc.versions.models import Use
from opdoc.versions.rules import Effect, Problem, dtype_name, dtype_numbers

# Graph passes replace these before anything is compiled.
_REWRITTEN = {"Enter", "Exit", "LoopCond", "Merge", "NextIteration", "Switch", "ConfigureDistributedTPU"}
_REWRITTEN |= {"TPUCompilationResult", "TPUReplicateMetadata", "TPUReplicatedInput", "TPUReplicatedOutput"}
# At the top of a graph these stay on the host, and what they give becomes an argument of the compiled program.
_ARGUMENTS = {"Placeholder", "PlaceholderV2", "VarHandleOp", "_Arg", "_Retval"}

# The dtypes, by name, of each of a node's type attrs.
Types = tuple[tuple[str, tuple[str, ...]], ...]


def kernel_problems(
    op: Op, uses: Sequence[Use], kernels: Kernels, device: str, newest_kernels: Kernels | None
) -> Iterator[tuple[Problem, Sequence[Use]]]:
    """A kernel that `newest_kernels` lacks as well is only noted, since the model must be meant for another device."""
    is_compiled = DEVICES[device].compiles
    by_types: dict[Types, list[Use]] = {}
    for use in uses:
        if not is_compiled or (use.is_served and not (use.is_top_level and op.name in _ARGUMENTS)):
            by_types.setdefault(_types(op, use), []).append(use)
    available = kernels.of(op.name, device)
    for types, affected in by_types.items() if not (is_compiled and op.name in _REWRITTEN) else ():
        if _accepts(available, types):
            continue
        # Name each attr whose dtype no kernel takes. If only their combination is at fault, name every limited one.
        unsupported = [pair for pair in types if not _accepts(available, (pair,))]
        unsupported = unsupported or [pair for pair in types if any(pair[0] in kernel for kernel in available)]
        text = f"no {device.upper()} kernel"
        if available:
            text += " for " + " with ".join(f"`{attr}` = `{', '.join(dtypes)}`" for attr, dtypes in unsupported)
        if newest_kernels and not _accepts(newest_kernels.of(op.name, device), types):
            yield Problem("no-kernel", Effect.NOTE, op.name, f"{text}, as in the newest release"), affected
        else:
            yield Problem("no-kernel", Effect.FAILS, op.name, text), affected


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
