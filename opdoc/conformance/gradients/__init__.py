"""Comparing gradients with central differences: Python's own, and those of each binding."""
