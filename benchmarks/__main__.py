"""`python -m benchmarks [TOPIC...]` prints a Markdown table, and exits with 1 if a target is missed."""

import importlib
import pkgutil
import sys
from pathlib import Path

from benchmarks.harness import Row


def _amount(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = (value * 1e3, "ms") if value >= 1e-3 else (value * 1e6, "µs")
    return f"{value:.3g} {unit}" if value < 1000 else f"{value:,.0f} {unit}"


def _is_missed(row: Row) -> bool:
    return row.limit is not None and row.ours / row.peer > row.limit


def main() -> int:
    found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    missed = False
    print("| job | opdoc | beside | its figure | ratio | target |\n| --- | --- | --- | --- | --- | --- |")
    for topic in sys.argv[1:] or [name for name in found if name != "__main__"]:
        for row in getattr(importlib.import_module(f"benchmarks.{topic}"), "measure", tuple)():
            target = "" if row.limit is None else f"≤ {row.limit:.3g}" + (", **missed**" if _is_missed(row) else "")
            amounts = _amount(row.ours, row.unit), row.peer_name, _amount(row.peer, row.unit)
            print(f"| {row.job} | {' | '.join(amounts)} | {row.ours / row.peer:.2f} | {target} |", flush=True)
            missed |= _is_missed(row)
    return int(missed)


sys.exit(main())
