"""The C# in docs/dotnet.md is one program, whose comments say what it prints."""

import re

import pytest

from tests.support import REPOSITORY


@pytest.mark.slow
def test_the_examples_print_what_they_say(standard, compile_program, launch):
    page = (REPOSITORY / "docs/dotnet.md").read_text(encoding="utf-8")
    source = "\n".join(re.findall(r"```csharp\n(.*?)```", page, re.S))
    promised = re.findall(r"WriteLine.* // (.*)", source)
    assert promised
    assert launch(compile_program(standard("csharp"), source)).splitlines() == promised
