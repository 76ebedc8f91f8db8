"""The derivative of each op, written once in terms of other ops. docs/gradients.md says how to write one."""

from opdoc.gradients.declare import Rule, rules_for, shipped_rules

__all__ = ["Rule", "rules_for", "shipped_rules"]
