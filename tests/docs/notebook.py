"""Runs the pages' Python examples that have state one after another, as the cells of one notebook. Prints failures."""

import faulthandler

import numpy as np

from opdoc.cases import cases_by_op
from opdoc.cases.kit import close
from opdoc.conformance.faults import KnownFaults
from opdoc.languages import language
from opdoc.languages.base import Context
from opdoc.registry import installed_registry

registry = installed_registry()
python = language("python", Context(registry))
faulty = KnownFaults(registry.tensorflow).ops
faulthandler.dump_traceback_later(300, exit=True)  # A queue that another cell has emptied would wait for ever.
printed = []
cells = {"print": lambda *values: printed.extend(values)}
count = 0
for op, cases in cases_by_op(registry).items():
    if not cases or op in faulty or cases[0].is_guess or cases[0].refused or cases[0].needs in ("xla", "tpu"):
        continue
    scenario = cases[0].build(registry)
    program = scenario.program
    if program.can_run_eagerly and any("shared_name" in node.op.attrs_by_name for node in program.nodes):
        printed.clear()
        count += 1
        try:
            exec(python.eager_example(program), cells)
            for each in scenario.references:
                assert close(np.asarray(printed[each.output]), each.value, cases[0].tolerance), "a wrong value"
        except Exception as error:
            print("FAILED", op, " ".join(str(error).split())[:200], flush=True)
print("RAN", count)
