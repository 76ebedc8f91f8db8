"""What `check` found in a model, for people and for programs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from opdoc.registry.bundled import releases
from opdoc.versions.check import Finding
from opdoc.versions.models import Graph
from opdoc.versions.rules import Effect

_HEADINGS = {Effect.FAILS: "Fails", Effect.CHANGES: "Silently changes", Effect.NOTE: "Notes"}
_MAX_LINES_FOR_AN_ATTR = 3


@dataclass(frozen=True)
class CheckReport:
    model: str
    graphs: Sequence[Graph]
    against: str  # A title, such as "TensorFlow 2.15.1".
    device: str | None
    kernels_from: str  # Whose kernels were consulted, if not those of `against`.
    findings: Sequence[Finding]
    runs_on: Sequence[str]  # The bundled releases that would run it unchanged, whatever the device.

    @property
    def outcome(self) -> str:
        """`same`, `changes` or `fails`."""
        worst = self.findings[0].problem.effect if self.findings else Effect.NOTE
        return "same" if worst is Effect.NOTE else str(worst)

    def as_json(self) -> dict[str, object]:
        rows = [vars(item.problem) | {"count": item.count, "nodes": item.nodes} for item in self.findings]
        return {
            "format": 1,
            "against": self.against,
            "device": self.device,
            "verdict": self.outcome,
            "oldest_release": self.runs_on[0] if self.runs_on else None,
            "runs_unchanged_on": list(self.runs_on),
            "findings": [row for row in rows if row["effect"] is not Effect.NOTE],
            "notes": [row for row in rows if row["effect"] is Effect.NOTE],
        }

    def lines(self) -> Iterator[str]:
        yield self._description()
        for effect, heading in _HEADINGS.items():
            if findings := [finding for finding in self.findings if finding.problem.effect is effect]:
                yield f"\n{heading}"
                yield from _finding_lines(findings)
        where = self.against + (f", for the {self.device.upper()} device," if self.device else "")
        yield {
            "same": f"\nOn {where} it loads and means the same.",
            "changes": f"\nOn {where} it loads, but does not mean the same.",
            "fails": f"\nOn {where} it will not load or run.",
        }[self.outcome]
        if self.kernels_from:
            yield f"The kernels consulted are those of {self.kernels_from}."
        yield self._oldest_release_line()

    def _description(self) -> str:
        nodes = _counted(sum(graph.nodes for graph in self.graphs), "node")
        ops = _counted(len({op for graph in self.graphs for op in graph.uses}), "op")
        functions = _counted(sum(graph.functions for graph in self.graphs), "function")
        first = self.graphs[0]
        writer = f"TensorFlow {first.written_by}" if first.written_by else ""
        if not writer and first.versions.producer:
            writer = f"GraphDef version {first.versions.producer}"
        return f"{self.model}: {nodes}, {ops}, {functions}" + (f"; written by {writer}." if writer else ".")

    def _oldest_release_line(self) -> str:
        known = releases()
        if not self.runs_on:
            return f"No release from {known[0]} to {known[-1]} would run it unchanged."
        oldest = self.runs_on[0]
        text = f"The oldest release that would run it unchanged{', devices aside,' * bool(self.device)} is {oldest}"
        text += ", which is the oldest that opdoc knows" * (oldest == known[0])
        later = [release for release in known[known.index(oldest) :] if release not in self.runs_on]
        return f"{text}; {', '.join(later)} would not." if later else f"{text}."


def _finding_lines(findings: Sequence[Finding]) -> Iterator[str]:
    groups: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.problem.op, finding.problem.kind, finding.problem.attr), []).append(finding)
    for (op, _, attr), group in groups.items():
        # An attr can have as many values as the model has nodes.
        shown = group[:_MAX_LINES_FOR_AN_ATTR] if attr else group
        for finding in shown:
            yield f"  {op or 'The graph'}: {finding.problem.text}"
            if finding.nodes:
                more = ", ..." * (finding.count > len(finding.nodes))
                yield f"    {_counted(finding.count, 'node')}: {', '.join(name[:200] for name in finding.nodes)}{more}"
        if len(group) > len(shown):
            yield f"  {op}: likewise for {len(group) - len(shown):,} more values; --json lists them"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
