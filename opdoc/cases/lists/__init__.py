"""Tensor lists, tensor arrays and other containers."""
