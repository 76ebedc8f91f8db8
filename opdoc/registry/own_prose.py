"""What opdoc adds to TensorFlow's prose: a summary where there is none, and which generation of an op is in use."""

import json
from collections.abc import Collection
from dataclasses import replace
from functools import cache

from opdoc.cache import cached, fingerprint
from opdoc.model import Op
from opdoc.registry.generations import generation_note
from opdoc.registry.protos import DATA, message_class

SUMMARIES = DATA / "summaries.pbtxt"


def with_own_prose(op: Op, names: Collection[str]) -> Op:
    """`names` are the registry's ops. The OpDef is left as it is, so that no snapshot credits this to TensorFlow."""
    if not op.summary and not op.description and (summary := own_summaries().get(op.name)):
        op = replace(op, summary=summary, has_own_summary=True)
    note = "" if op.is_removed else generation_note(op.name, names)
    return replace(op, generation_note=note) if note else op


@cache
def own_summaries() -> dict[str, str]:
    summaries: dict[str, str] = json.loads(cached(f"summaries-{fingerprint(SUMMARIES)}", _read))
    return summaries


def _read() -> bytes:
    from google.protobuf import text_format

    api_defs = text_format.Parse(SUMMARIES.read_text(encoding="utf-8"), message_class("ApiDefs")())
    return json.dumps({api_def.graph_op_name: api_def.summary for api_def in api_defs.op}).encode()
