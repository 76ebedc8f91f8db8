"""The Python testee. It needs no build: each request is a job that carries its own source."""

import json
import os
import sys
from pathlib import Path

from opdoc.conformance.testees import Launch
from opdoc.languages.base import Context
from opdoc.languages.python import Python
from opdoc.languages.python.example import pieces
from opdoc.model import DType
from opdoc.model.program import Program
from opdoc.output import write_folder


class PythonTestee:
    def __init__(self, context: Context, folder: Path) -> None:
        self.language = Python(context)
        self._substitutes = {}
        # `opdoc.ops` knows neither a library's ops nor the user's templates, so those need the standalone package.
        if context.registry.libraries or context.templates.overrides:
            write_folder(folder, dict(self.language.project()))
            self._substitutes = {} if context.registry.libraries else {"ops": self.language.package_name}
        self.launch = Launch(
            [sys.executable, "-P", "-m", "opdoc.conformance.worker"],
            {"PYTHONPATH": os.pathsep.join([str(folder), *_inherited_path()])},
        )

    def request(self, program: Program, device: str) -> str:
        return json.dumps(self.job(program, device))

    def job(self, program: Program, device: str) -> dict[str, object]:
        source = pieces(self.language.function, program)
        inputs = [
            {
                "variable": variable,
                "source": expression,
                "name": item.name,
                "dtype": item.dtype.value,
                "shape": item.shape.dims and [None if size < 0 else size for size in item.shape.dims],
            }
            for item, (variable, expression) in zip(program.inputs, source.inputs.items(), strict=True)
        ]
        return vars(source) | {
            "modules": source.modules | self._substitutes,
            "inputs": inputs,
            "device": device,
            "is_run": program.is_run,
            "is_eager": program.is_run and not program.needs,
            "has_state": any(map(_has_state, (program, *program.functions))),
        }


def _inherited_path() -> list[str]:
    """The worker starts in its scratch folder, where relative entries would mean something else."""
    return [os.path.abspath(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]


def _has_state(program: Program) -> bool:
    return any(
        node.op.is_stateful or any(output.dtype is DType.resource for output in node.outputs) for node in program.nodes
    )
