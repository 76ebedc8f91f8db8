"""Trying the gradient rules with no compiler: Python interprets them."""
