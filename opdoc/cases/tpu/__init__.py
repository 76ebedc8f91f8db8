"""Ops for TPUs."""
