"""Maintainers' scripts, which are not installed. Run one from the repository as `python -m tools.NAME`."""
