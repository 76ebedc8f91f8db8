"""Refreshes the shipped examples of known faults: `python -m tools.fault_examples RESULTS`.

RESULTS comes from `opdoc conform --thorough --device cpu,xla --json RESULTS`. Such a run repeats the examples
that are shipped, so to have one worked out again, first delete its row.
"""

import sys
from pathlib import Path

from opdoc.conformance.fault_examples import SHIPPED, only_examples
from opdoc.conformance.results import read_results, write_results

if __name__ == "__main__":
    write_results(only_examples(read_results(Path(sys.argv[1]))), SHIPPED)
