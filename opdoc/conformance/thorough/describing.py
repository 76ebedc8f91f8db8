"""A finding in words, with a few lines of plain TensorFlow that show it."""

import textwrap
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from opdoc.cases.generated.programs import with_values
from opdoc.cases.generated.sample import Sample
from opdoc.conformance.messages import side_by_side
from opdoc.conformance.thorough.findings import Finding
from opdoc.languages.python import Python
from opdoc.languages.python.plain import plain_source
from opdoc.model import Op

_MOST_SHOWN = 24


def describe(finding: Finding, python: Python, ops: Mapping[str, Op]) -> str:
    run, subject = finding.run, finding.subject
    lines = [f"{run.manner}: {finding.complaint}" if run.manner else finding.complaint]
    if mismatch := finding.mismatch:
        expected, actual = mismatch.expected, mismatch.actual
        if mismatch.wrong is not None and actual.size > _MOST_SHOWN:
            at = np.unravel_index(np.argmax(mismatch.wrong), actual.shape)
            lines[0] += f" in {mismatch.wrong.sum():,} of {actual.size:,} elements, the first at {list(map(int, at))}"
            expected, actual = np.asarray(expected[at]), np.asarray(actual[at])
        precision = 16 if actual.dtype in (np.float64, np.complex128) else 8
        lines.append(side_by_side(expected, actual, precision, _MOST_SHOWN))
    program = with_values(subject, ops) if isinstance(subject, Sample) else subject
    program = replace(program, needs="xla" if run.setup.device.compiles else "" if run.is_eager else "graph")
    environment = {} if run.setup.onednn is None else {"TF_ENABLE_ONEDNN_OPTS": str(int(run.setup.onednn))}
    source = plain_source(python, program, environment)
    lines.append(textwrap.indent(source, "    ") if source else "  The inputs are too large to print.")
    return "\n".join(lines)
