"""Nodes that have a kernel, and still run only where the machine or the loader is of a certain kind."""

import re
from collections.abc import Iterator

from opdoc.text.facts import code
from opdoc.versions.rules import Effect, Problem
from opdoc.versions.uses import Use

# As TensorFlow's DeviceNameUtils::ParseFullName reads it.
_DEVICE = re.compile(
    r"/|(/job:(\*|[A-Za-z]\w*)|/(replica|task|cpu|CPU|gpu|GPU):(\*|\d+)|/device:(\*|[A-Za-z]\w*)(:(\*|\d+))?)*",
    re.ASCII,
)
_THIS_PROCESS = r"/job:(localhost|\*)|/(replica|task):[0*]"
_LOCAL_CPU = re.compile(rf"({_THIS_PROCESS}|/(device:)?(cpu|\*)(:[0*])?|/)*", re.IGNORECASE)
_LOCAL = re.compile(rf"({_THIS_PROCESS}|/(device:|cpu|gpu)[^/]*)*", re.IGNORECASE)

_WANTS_CHANNELS_LAST = re.compile(r"Conv(\dD.*)?|DepthwiseConv.*|(Max|Avg)Pool.*|DepthToSpace|SpaceToDepth")
_NEVER_DILATES = re.compile(r"Conv2DBackprop.*|Conv3D.*")


def placement_problems(op: str, use: Use, *, is_for_cpu: bool, places_softly: bool) -> Iterator[Problem]:
    """`places_softly` says that the model's functions move to the CPU when their device is absent."""
    device = code(use.device[:80])
    # A session places every node at the top of its graph, whether or not it is ever run.
    is_placed = use.is_top_level or use.reach.is_run or use.reach.is_compiled
    if not _DEVICE.fullmatch(use.device):
        yield Problem("device", Effect.FAILS, op, f"{device} is not the name of a device")
    elif is_placed and not _LOCAL_CPU.fullmatch(use.device):
        is_moved = places_softly and not use.is_top_level and _LOCAL.fullmatch(use.device)
        if is_moved or not is_for_cpu:
            yield Problem(
                "device", Effect.NOTE, op, f"it asks for {device}, and needs soft placement where that is absent"
            )
        else:
            text = f"it asks for {device}, and where that is absent a session refuses it without soft placement"
            yield Problem("placement", Effect.UNJUDGED, op, text)
    if is_for_cpu and use.reach.is_run and (limit := _beyond_the_plain_kernel(op, use)):
        text = f"TensorFlow's own CPU kernel refuses {limit}, so it runs only on a GPU, or if oneDNN is on and takes it"
        yield Problem("placement", Effect.UNJUDGED, op, text)


def _beyond_the_plain_kernel(op: str, use: Use) -> str:
    layout = use.attrs["data_format"].s if "data_format" in use.attrs else b""
    if layout.startswith((b"NC", b"CHANNELS_FIRST")) and _WANTS_CHANNELS_LAST.fullmatch(op):
        return "channels first"
    is_dilated = "dilations" in use.attrs and any(rate != 1 for rate in use.attrs["dilations"].list.i)
    return "dilations" if is_dilated and _NEVER_DILATES.fullmatch(op) else ""
