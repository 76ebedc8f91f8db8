"""Timings of each job beside its peer."""
