"""What the site's search knows of each op. site/theme/static/ranking.js reads it."""

import json
import math
from collections import Counter
from collections.abc import Mapping

from opdoc.docs.op_page import Entry
from opdoc.docs.prose import plain_text
from opdoc.docs.site import Site
from opdoc.registry.generations import IN_USE, preferred

_LONGEST_SUMMARY = 200


def search_index(site: Site, entries: Mapping[str, Entry]) -> str:
    """A script and not JSON, because a page opened from a file may load scripts but may not fetch."""
    api = site.python_api
    names = api.names if api else {}
    calls = {
        name: own for name, ops in (api.calls if api else {}).items() if (own := [op for op in ops if op in entries])
    }
    builders = Counter(op for ops in calls.values() for op in ops)
    rows = []
    for name, entry in entries.items():
        choice = preferred(name, entries) if site.registry.tensorflow and not site.registry.libraries else name
        rows.append(
            [
                name,
                site.pages[name].removeprefix("ops/"),
                plain_text(entry.summary)[:_LONGEST_SUMMARY],
                names.get(name, []),
                entry.java_names,
                site.family_of[name].title,
                "" if entry.status == "current" else entry.status,
                "" if choice == name else choice,
                round(_standing(entry, choice == name, builders[name]), 2),
            ]
        )
    return f"window.opdocIndex = {json.dumps({'ops': rows, 'calls': calls}, separators=(',', ':'))};\n"


def _standing(entry: Entry, is_preferred: bool, builders: int) -> float:
    """How likely the op is to be the one that was meant, before a word is typed."""
    has_no_kernel = bool(entry.marks) and all(mark.state in ("unsupported", "unknown") for mark in entry.marks.values())
    return (
        min(math.log2(1 + builders), 3) / 4
        + 0.75 * bool(builders or entry.name in IN_USE)
        - 1.5 * (not is_preferred)
        - 1.5 * entry.takes_references  # As only TensorFlow 1's variables do.
        - 1.5 * has_no_kernel
        - 3 * (entry.status != "current")
    )
