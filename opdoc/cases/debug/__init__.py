"""Checking and printing tensors."""
