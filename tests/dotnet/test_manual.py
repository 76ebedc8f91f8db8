"""The C# in docs/dotnet.md is one program, whose comments say what it prints."""

import re

import pytest

from tests.support import blocks


@pytest.mark.slow
def test_the_examples_print_what_they_say(standard, compile_program, launch):
    source = "\n".join(blocks("dotnet.md", "csharp"))
    promised = re.findall(r"WriteLine.* // (.*)", source)
    assert promised
    assert launch(compile_program(standard("csharp"), source)).splitlines() == promised
