"""Testing the tester: each op is broken in several ways, and its cases and generated inputs must notice."""
