"""Parsing examples and records."""
