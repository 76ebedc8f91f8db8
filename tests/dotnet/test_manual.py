"""The C# on each .NET page of the manual is one program, whose comments say what it prints."""

import re

import pytest

from tests.support import blocks


@pytest.mark.slow
@pytest.mark.parametrize("page", ["dotnet.md", "dotnet-eager.md", "gradients.md", "../README.md"])
def test_the_examples_print_what_they_say(standard, compile_program, launch, page):
    source = "\n".join(blocks(page, "csharp"))
    promised = re.findall(r"WriteLine.* // (.*)", source)
    assert promised
    assert launch(compile_program(standard("csharp"), source)).splitlines() == promised
