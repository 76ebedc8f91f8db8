"""Conformance cases: a folder a family, with that family's known faults."""

from opdoc.cases.loader import callable_ops, cases_and_specs_by_op, cases_by_op, shipped_fault_lists, specs_by_op

__all__ = ["callable_ops", "cases_and_specs_by_op", "cases_by_op", "shipped_fault_lists", "specs_by_op"]
