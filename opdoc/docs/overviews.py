"""The pages about many ops: the table of all, each family, each release, the dashboard and the faults."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from opdoc.conformance.results import KINDS
from opdoc.docs.dashboard import Dashboard
from opdoc.docs.data_types import DTYPE_ORDER
from opdoc.docs.marks import FAULTY, PASSED, STATES, WORKING
from opdoc.docs.op_page import Entry
from opdoc.docs.prose import Prose
from opdoc.docs.site import Site
from opdoc.model import DType
from opdoc.model.devices import DEVICES
from opdoc.versions import Change, Kind

Entries = Mapping[str, Entry]

# What follows the device in the address, the option's words, and the states that it lets through.
_DEVICE_FILTERS = (("", "supported", WORKING), ("-passed", "passed", PASSED), ("-faults", "has faults", FAULTY))
_DIGITS = {state: str(position) for position, state in enumerate(STATES)}


def overview_pages(site: Site, entries: Entries, dashboard: Dashboard) -> Iterator[tuple[str, str]]:
    """The name and HTML of each."""

    def page(template: str, name: str, **variables: object) -> tuple[str, str]:
        return name, site.render(template, name, entries=entries, **variables)

    used = {dtype for entry in entries.values() for dtype in entry.by_dtype}
    dtypes = {_letter(dtype): dtype.name for dtype in DTYPE_ORDER if dtype in used}
    codes = {name: _codes(entry) for name, entry in entries.items()}
    yield page("all-ops.html", "ops/index", dtypes=dtypes, codes=codes, device_filters=_DEVICE_FILTERS)
    yield page("conformance.html", "conformance", dashboard=dashboard)
    yield page("faults.html", "faults", dashboard=dashboard, filters=_fault_filters(dashboard))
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


def _fault_filters(dashboard: Dashboard) -> list[tuple[str, str, dict[str, str]]]:
    """The name, label and options of each. An option that no fault has is left out."""
    used = {word for cause in dashboard.causes for word in (*cause.devices, *cause.dtypes, cause.first.kind)}
    return [
        ("device", "Device", {name: device.title for name, device in DEVICES.items() if name in used}),
        ("dtype", "dtype", {dtype.name: dtype.name for dtype in DTYPE_ORDER if dtype.name in used}),
        ("kind", "Kind", {kind: kind for kind in KINDS if kind in used}),
    ]


def _codes(entry: Entry) -> tuple[str, list[str]]:
    """The op's dtypes, and its states on each device, as table.js reads them."""
    columns = zip((mark.state for mark in entry.marks.values()), *entry.by_dtype.values(), strict=True)
    return "".join(map(_letter, entry.by_dtype)), ["".join(map(_DIGITS.__getitem__, states)) for states in columns]


@cache
def _letter(dtype: DType) -> str:
    return chr(ord("A") + dtype.value + 6 * (dtype.value > 25))
