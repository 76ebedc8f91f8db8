"""What `check` found in a model, for people and for programs."""

from collections.abc import Iterator, Sequence

from opdoc.registry.bundled import releases
from opdoc.versions.check import Check, Finding
from opdoc.versions.rules import Effect

_HEADINGS = {
    Effect.FAILS: "Fails",
    Effect.CHANGES: "Silently changes",
    Effect.UNJUDGED: "Cannot be judged",
    Effect.NOTE: "Notes",
}
_MAX_LINES_FOR_AN_ATTR = 3


def report_json(check: Check) -> dict[str, object]:
    rows = [vars(item.problem) | {"count": item.count, "nodes": item.nodes} for item in check.findings]
    return {
        "format": 1,
        "model": str(check.model.path),
        "against": check.target.title,
        "device": check.target.device,
        "verdict": check.outcome,
        "oldest_release": check.runs_on[0] if check.runs_on else None,
        "runs_unchanged_on": list(check.runs_on),
        "findings": [row for row in rows if row["effect"] is not Effect.NOTE],
        "notes": [row for row in rows if row["effect"] is Effect.NOTE],
    }


def report_lines(check: Check) -> Iterator[str]:
    yield _description(check)
    for effect, heading in _HEADINGS.items():
        if findings := [finding for finding in check.findings if finding.problem.effect is effect]:
            yield f"\n{heading}"
            yield from _finding_lines(findings)
    target = check.target
    where = target.title + (f", for the {target.device.upper()} device," if target.device else "")
    is_whole = all(finding.problem.effect is not Effect.UNJUDGED for finding in check.findings)
    yield {
        "same": f"\nOn {where} it loads and means the same.",
        "unjudged": f"\nOn {where} part of it cannot be judged, so it may not run.",
        "changes": f"\nOn {where} it {'loads' if is_whole else 'may load'}, but does not mean the same.",
        "fails": f"\nOn {where} it will not load or run.",
    }[check.outcome]
    if target.kernels_from:
        yield f"The kernels consulted are those of {target.kernels_from}."
    yield _oldest_release_line(check)


def _description(check: Check) -> str:
    nodes = _counted(sum(graph.nodes for graph in check.graphs), "node")
    ops = _counted(len({op for graph in check.graphs for op in graph.uses}), "op")
    functions = _counted(sum(len(graph.reaches.functions) for graph in check.graphs), "function")
    first = check.graphs[0]
    writer = f"TensorFlow {first.written_by}" if first.written_by else ""
    if not writer and first.versions.producer:
        writer = f"GraphDef version {first.versions.producer}"
    return f"{check.model.path}: {nodes}, {ops}, {functions}" + (f"; written by {writer}." if writer else ".")


def _oldest_release_line(check: Check) -> str:
    known = releases()
    if not check.runs_on:
        return f"No release from {known[0]} to {known[-1]} is known to run it unchanged."
    oldest = check.runs_on[0]
    text = f"The oldest release that would run it unchanged{', devices aside,' * bool(check.target.device)} is {oldest}"
    text += ", which is the oldest that opdoc knows" * (oldest == known[0])
    later = [release for release in known[known.index(oldest) :] if release not in check.runs_on]
    return f"{text}; {', '.join(later)} would not." if later else f"{text}."


def _finding_lines(findings: Sequence[Finding]) -> Iterator[str]:
    groups: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.problem.op, finding.problem.kind, finding.problem.attr), []).append(finding)
    for (op, _, attr), group in groups.items():
        # An attr can have as many values as the model has nodes.
        shown = group[:_MAX_LINES_FOR_AN_ATTR] if attr else group
        for finding in shown:
            yield f"  {op or 'The model'}: {finding.problem.text}"
            if finding.nodes:
                more = ", ..." * (finding.count > len(finding.nodes))
                yield f"    {_counted(finding.count, 'node')}: {', '.join(name[:200] for name in finding.nodes)}{more}"
        if len(group) > len(shown):
            yield f"  {op}: likewise for {len(group) - len(shown):,} more values; --json lists them"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
