"""An op's page, and what the rest of the site needs to know of it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup, escape

from opdoc.conformance.gradients.support import gradient_support
from opdoc.conformance.results import Result
from opdoc.docs.examples import Examples
from opdoc.docs.faults import OpFault, faults_of
from opdoc.docs.highlight import highlight
from opdoc.docs.java_class import JavaClass, JavaClasses
from opdoc.docs.marks import Mark, is_failure
from opdoc.docs.members import member_tables
from opdoc.docs.prose import Prose, plain_text
from opdoc.docs.site import Site
from opdoc.docs.support import OpSupport
from opdoc.model import DType, Op
from opdoc.model.devices import DEVICES
from opdoc.text.facts import removal_notice

_WORD_START = re.compile("(?<=.)(?=[A-Z][a-z])")
_LONGEST_UNBROKEN = 22
_MOST_RELATED = 24
_MOST_CASES = 8  # How many cases one remark names.


@dataclass(frozen=True)
class Entry:
    """An op in a list of ops."""

    name: str
    summary: Markup
    status: str  # "current", "deprecated" or "removed".
    marks: Mapping[str, Mark]  # By device.
    bindings: Mapping[str, Mark]  # By language.
    by_dtype: Mapping[DType, Sequence[str]]  # For each dtype of its data, the state on each device.
    faults: Sequence[OpFault]
    java_names: Sequence[str]
    takes_references: bool


@dataclass(frozen=True)
class Remark:
    """Cases that were refused or did not run, all for the same reason."""

    status: str
    where: str
    cases: str
    reason: str


class OpPages:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.examples = Examples(site)
        self._java_classes = JavaClasses(site)

    def __call__(self, name: str) -> tuple[bytes, Entry]:
        site = self.site
        op = site.registry[name]
        prose = site.prose(name)
        support = site.support.of(op)
        summary = Prose().line(op.summary)
        tables = member_tables(op, site.languages, prose, lambda attr: self._since(name, attr))
        java = self._java_classes.of(op)
        faults = faults_of(op, (*support.results, *site.support.listed.get(name, ())), self.examples.of_failure)
        page = site.render(
            "op.html",
            site.pages[name],
            op=op,
            heading_text=_with_line_break_hints(name),
            family=site.family_of[name],
            summary=prose.line(op.summary),
            summary_text=plain_text(summary),
            generation_note=prose.line(op.generation_note),
            description=prose.blocks(op.description),
            notice=self._notice(op),
            signatures=[(target, highlight(target.signature(op), target.lexer)) for target in site.languages],
            tables=tables,
            example=self.examples.of(name, support.results),
            support=support,
            faults=[(fault, highlight(fault.example.script, "python")) for fault in faults],
            remarks=self._remarks(support.results),
            since=site.history.since(name),
            events=[(release, Prose().line(change.text)) for release, change in site.history.events(name)],
            java=java,
            python_names=site.python_names.get(name, ()),
            gradients=gradient_support(
                name,
                [target.name for target in site.languages],
                site.support.gradients.get(name, ()),
                site.python_api.gradients if site.python_api else None,
            ),
            related=[other for other in site.relatives[name][:_MOST_RELATED] if other != name],
            neighbours=site.neighbours[name],
        )
        return page.encode(errors="replace"), _entry(op, summary, support, java, faults)

    def _notice(self, op: Op) -> Markup:
        text = removal_notice(op)
        if not op.deprecation or not (replacement := op.deprecation.replacement):
            return escape(text)
        before, *after = re.split(rf"\b{re.escape(replacement)}\b", text)
        return self.site.link(replacement).join([before, *after] if after else [f"{text} See ", "."])

    def _since(self, op: str, attr: str) -> Markup:
        """The release that added the attr, as HTML. It is highlighted if the attr is newer than its op."""
        release = self.site.history.since(op, attr)
        if release and release != self.site.history.since(op):
            return Markup(f'<a class="tag new" href="../releases/{release}.html">{release}</a>')
        return Markup(release and f"<small>{release}</small>")

    def _remarks(self, results: Sequence[Result]) -> list[Remark]:
        titles = {target.name: target.title for target in self.site.languages}
        alike = defaultdict(list)
        for row in results:
            if row.reason and not is_failure(row):
                alike[row.evidence or row.status, row.device, row.reason].append(row)
        remarks = []
        for (status, device, reason), rows in sorted(alike.items()):
            languages = ", ".join(dict.fromkeys(titles.get(row.language, row.language) for row in rows))
            cases = list(dict.fromkeys(row.case for row in rows if row.case))
            more = f" and {len(cases) - _MOST_CASES} more" * (len(cases) > _MOST_CASES)
            where = f"{DEVICES[device].title if device in DEVICES else device}, from {languages}"
            remarks.append(Remark(status, where, ", ".join(cases[:_MOST_CASES]) + more, reason))
        return remarks


def _with_line_break_hints(name: str) -> Markup:
    """Lets a name that is too long for a phone's screen wrap between its words."""
    return Markup("<wbr>").join(_WORD_START.split(name) if len(name) > _LONGEST_UNBROKEN else [name])


def _entry(op: Op, summary: Markup, support: OpSupport, java: JavaClass, faults: Sequence[OpFault]) -> Entry:
    return Entry(
        op.name,
        summary,
        "removed" if op.is_removed else "deprecated" if op.deprecation else "current",
        support.overall,
        support.bindings,
        support.by_dtype,
        faults,
        [java.op_class.full_name, *java.calls],
        any(arg.is_ref for arg in (*op.inputs, *op.outputs)),
    )
