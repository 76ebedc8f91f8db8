"""Every public op as a typed Python function."""
