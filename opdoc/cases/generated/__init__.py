"""Generating inputs from a spec: which to try, what each must give, and the programs that run them."""
