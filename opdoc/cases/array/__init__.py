"""Shaping, slicing and rearranging tensors."""
