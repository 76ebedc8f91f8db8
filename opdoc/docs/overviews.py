"""The pages that list ops: the table of all, each family and each release; and the search index."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from opdoc.docs.op_page import Entry
from opdoc.docs.prose import Prose, plain_text
from opdoc.docs.site import Site
from opdoc.docs.support import DTYPE_ORDER
from opdoc.model import DType
from opdoc.versions import Change, Kind

Entries = Mapping[str, Entry]

_LONGEST_SUMMARY = 200  # In the search index.


def overview_pages(site: Site, entries: Entries) -> Iterator[tuple[str, str]]:
    """The name and HTML of each."""

    def page(template: str, name: str, **variables: object) -> tuple[str, str]:
        return name, site.render(template, name, entries=entries, **variables)

    used = frozenset[DType]().union(*(entry.dtypes for entry in entries.values()))
    dtypes = {_letters(frozenset([dtype])): dtype.name for dtype in DTYPE_ORDER if dtype in used}
    yield page("all-ops.html", "ops/index", dtypes=dtypes, letters=_letters)
    yield page("families.html", "families/index")
    for family, names in site.families.items():
        current_first = sorted(names, key=lambda name: entries[name].status != "current")
        yield page("family.html", f"families/{family.slug}", family=family, names=current_first)
    if site.history.changes:
        releases = {release: _release_summary(site, changes) for release, changes in site.history.changes.items()}
        yield page("releases.html", "releases/index", releases=releases)
        for release, changes in releases.items():
            previous = site.history.releases[site.history.releases.index(release) - 1]
            yield page("release.html", f"releases/{release}", release=release, previous=previous, **changes)


def search_index(site: Site, entries: Entries) -> str:
    """A script and not JSON, because a page opened from a file may load scripts but may not fetch."""
    python_names = site.python_api.names if site.python_api else {}
    rows = [
        [
            name,
            site.pages[name].removeprefix("ops/"),
            plain_text(entry.summary)[:_LONGEST_SUMMARY],
            python_names.get(name, []),
            site.family_of[name].title,
            int(entry.status != "current"),
        ]
        for name, entry in entries.items()
    ]
    return f"window.opdocIndex = {json.dumps(rows, separators=(',', ':'))};\n"


def _release_summary(site: Site, changes: Iterable[Change]) -> dict[str, object]:
    line = Prose().line
    selected = [change for change in changes if change.op in site.registry or change.op not in site.registry.whole]
    changed = defaultdict(list)
    for change in selected:
        if change.kind not in (Kind.OP_ADDED, Kind.OP_DROPPED):
            changed[change.op].append((line(change.text), line(change.breaks)))
    return {
        "added": [change.op for change in selected if change.kind is Kind.OP_ADDED],
        "dropped": [change.op for change in selected if change.kind is Kind.OP_DROPPED],
        "changed": changed,
        "breaking": [name for name, own in changed.items() if any(breaks for _, breaks in own)],
    }


@cache
def _letters(dtypes: frozenset[DType]) -> str:
    """One letter for each dtype, which keeps the table's rows short."""
    return "".join(sorted(chr(ord("A") + dtype.value + 6 * (dtype.value > 25)) for dtype in dtypes))
