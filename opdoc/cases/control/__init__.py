"""Control flow and function calls."""
