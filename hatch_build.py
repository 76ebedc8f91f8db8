"""Adds opdoc/ops/__init__.pyi to the wheel: type checkers and editors cannot see functions that are made on demand."""

import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class StubHook(BuildHookInterface):
    def initialize(self, version, build_data):
        if version == "editable":
            return  # A stub among the sources would hide them from mypy.
        sys.path.insert(0, self.root)
        from opdoc.languages.base import Context
        from opdoc.languages.python import Python
        from opdoc.registry.bundled import release_registry, releases

        registry = release_registry(releases()[-1])
        self._folder = tempfile.TemporaryDirectory()
        stub = Path(self._folder.name, "__init__.pyi")
        stub.write_bytes(Python(Context(registry)).module(registry.values(), is_stub=True).encode())
        build_data["force_include"][str(stub)] = "opdoc/ops/__init__.pyi"

    def finalize(self, version, build_data, artifact_path):
        if version != "editable":
            self._folder.cleanup()
