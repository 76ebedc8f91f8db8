"""Whether a release can run the StableHLO program inside an `XlaCallModule`, as models exported from JAX have."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from opdoc.registry.bundled import release_key
from opdoc.registry.installed import installed_tensorflow
from opdoc.registry.probe import Rewritten
from opdoc.registry.probing import CrashOnInput
from opdoc.registry.protos import Message
from opdoc.text.facts import code
from opdoc.versions.rules import Effect, Problem

OP = "XlaCallModule"


class Newest(NamedTuple):
    call_version: int  # Of the op's `version`: `call_module_maximum_supported_version()` in the wheel's xla.py.
    stablehlo: str  # `getCurrentVersion()` in the wheel's stablehlo/dialect/Version.h.


# 2.12 and 2.13 do not declare both.
NEWEST = {
    "2.14": Newest(8, "0.14.8"),
    "2.15": Newest(8, "0.14.24"),
    "2.16": Newest(9, "0.17.7"),
    "2.17": Newest(9, "1.1.1"),
    "2.18": Newest(9, "1.7.3"),
    "2.19": Newest(9, "1.9.1"),
    "2.20": Newest(10, "1.12.1"),
    "2.21": Newest(10, "1.13.7"),
    "2.22": Newest(10, "1.20.0"),
}
_OLDEST_CALL_VERSION = 4

_HEADER = re.compile(rb"ML\xefR.StableHLO_v(\d{1,4}\.\d{1,4}\.\d{1,4})\0", re.DOTALL)
# A module's strings each end in a zero byte, and a custom call's target is among them.
_CALLS_OF_XLA = re.compile(
    rb"\0(shape_assertion|Sharding|stablehlo\.dynamic_\w+|mhlo\.(topk|erf|tan)|ApproxTopK|tf\.call_tf_function)\0"
)
_CALLS_OF_JAX = re.compile(rb"\0((?:lapack|blas|ducc|cu(?:solver|blas|dnn|sparse)?|hip\w*|xla_(?:ffi_)?python)_\w+)\0")


class Modules:
    """Judges modules. The installed TensorFlow reads each once, and writes it again for every older release."""

    def __init__(self, nodes: Iterable[Mapping[str, Message]]) -> None:
        """`nodes` are the attrs of all that will be asked about."""
        self._modules = list({attrs["module"].s for attrs in nodes if "module" in attrs})

    def problems(self, attrs: Mapping[str, Message], release: str | None, platform: str) -> Iterator[Problem]:
        """`platform` is XLA's name for the device, such as "CPU"."""
        if "module" not in attrs or "version" not in attrs:
            return
        module, version = attrs["module"].s, attrs["version"].i
        platforms, disabled = (_strings(attrs, name) for name in ("platforms", "disabled_checks"))
        if platforms and platform.encode() not in platforms and b"platform" not in disabled:
            exported = code(b", ".join(platforms).decode(errors="replace")[:80])
            yield Problem("xla-platform", Effect.FAILS, OP, f"it was exported for {exported}, and not the {platform}")
        if b"\0custom_call_v" in module and ((jax := _CALLS_OF_JAX.search(module)) or not _CALLS_OF_XLA.search(module)):
            callee = code(jax[1].decode()[:80]) if jax else "code"
            text = f"it calls {callee} from outside the module, which TensorFlow may not have"
            yield Problem("custom-call", Effect.UNJUDGED, OP, text)
        if not (newest := NEWEST.get(release or "")):
            yield Problem("stablehlo", Effect.UNJUDGED, OP, "opdoc does not know which StableHLO is read there")
            return
        if not _OLDEST_CALL_VERSION <= version <= newest.call_version:
            text = f"its `version` is {version}, and only {_OLDEST_CALL_VERSION} to {newest.call_version} run there"
            yield Problem("xla-version", Effect.FAILS, OP, text)
        if fault := self._fault(module, newest.stablehlo):
            yield Problem("stablehlo", fault[0], OP, fault[1])

    def _fault(self, module: bytes, newest: str) -> tuple[Effect, str] | None:
        if not (written := _version_of(module)):
            return Effect.UNJUDGED, "its module does not say which StableHLO it is written in"
        installed, rewritten = self._rewritten[module]
        if not installed or _is_newer(written, installed):
            return Effect.UNJUDGED, f"the installed TensorFlow cannot read its StableHLO {written}"
        if not (original := rewritten[written]):
            return Effect.FAILS, "its module is damaged"
        if not _is_newer(written, newest):
            return None
        text = f"it holds StableHLO {written}, and the newest known there is {newest}"
        if not (older := rewritten[newest]):
            return Effect.FAILS, f"{text}, which cannot express it"
        if added := sorted(set(original[1]) - set(older[1])):
            return Effect.FAILS, f"{text}, which lacks {code(', '.join(added)[:200])}"
        # If the bytes would have been the same had it been exported for that release, that release reads them.
        return None if original == older else (Effect.UNJUDGED, f"{text}, which encodes it in another way")

    @cached_property
    def _rewritten(self) -> dict[bytes, Rewritten]:
        requests = []
        for module in filter(_version_of, self._modules):
            written = _version_of(module)
            older = [newest.stablehlo for newest in NEWEST.values() if _is_newer(written, newest.stablehlo)]
            requests.append((module, [written, *older]))
        try:
            answers = installed_tensorflow().rewrite_stablehlo(requests)
        except CrashOnInput:
            answers = [("", {})] * len(requests)
        return {module: answer for (module, _), answer in zip(requests, answers, strict=True)}


def _strings(attrs: Mapping[str, Message], name: str) -> list[bytes]:
    return list(attrs[name].list.s) if name in attrs else []


def _version_of(module: bytes) -> str:
    return header[1].decode() if (header := _HEADER.match(module)) else ""


def _is_newer(version: str, other: str) -> bool:
    """A patch changes nothing that is stored."""
    return release_key(version)[:2] > release_key(other)[:2]
