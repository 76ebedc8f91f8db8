"""Executing cases on devices and through bindings, and judging what comes back."""
