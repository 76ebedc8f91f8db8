"""Which optional attrs no running case or generated input sets. Run as `python -m tools.attr_coverage`."""

import contextlib
from collections.abc import Iterator, Mapping

from opdoc.cases import callable_ops
from opdoc.cases.generated.generators import Generator, subjects
from opdoc.cases.generated.programs import packed
from opdoc.cases.kit import NotApplicable
from opdoc.conformance.plan import OpPlan, Selection, plan
from opdoc.model import Op
from opdoc.model.program import Program
from opdoc.registry import installed_registry
from opdoc.registry.kernels import installed_kernels
from tools.mutation.mutants import Mutant


def coverage() -> dict[str, bool]:
    """Whether each `Op.attr` that can change a value gets another than its default, for the ops that run here."""
    registry = installed_registry()
    ops = callable_ops(registry)
    is_set = {}
    for op_plan in plan(registry, Selection(is_thorough=True)):
        op = ops[op_plan.op]
        attrs = [attr for attr in op.signature.optional if not Mutant(op.name, "ignores", (attr.name,)).is_equivalent]
        if attrs and not op.is_removed:
            graphs = [graph for program in _programs(op_plan, ops) for graph in (program, *program.functions)]
            calls = [node for graph in graphs for node in graph.nodes if node.op.name == op.name]
            for attr in attrs if calls else ():
                values = (call.attrs.get(attr.name, attr.default) for call in calls)
                is_set[f"{op.name}.{attr.name}"] = any(value != attr.default for value in values)
    return is_set


def _programs(op_plan: OpPlan, ops: Mapping[str, Op]) -> Iterator[Program]:
    for case in (case for case in op_plan.cases if not (case.not_run or case.refused or case.needs == "tpu")):
        with contextlib.suppress(NotApplicable):
            yield case.build(ops).program
    for spec in op_plan.generated.specs if op_plan.generated else ():
        # A second dtype sets the attr that is swept.
        for subject in subjects(spec, ops[op_plan.op], installed_kernels())[:2]:
            with contextlib.suppress(NotApplicable):
                generator = Generator(subject)
                samples = [generator.plainest(), *(drawn.sample for drawn in generator.draw(subject, "attrs"))]
                yield from (packed([sample], ops)[0] for sample in samples)


def main() -> None:
    is_set = coverage()
    print(*(f"never set: {name}" for name in is_set if not is_set[name]), sep="\n")
    print(f"{sum(is_set.values()):,} of {len(is_set):,} optional attrs that can change a value are set to another.")


if __name__ == "__main__":
    main()
