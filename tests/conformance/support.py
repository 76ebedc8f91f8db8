"""What the tests that talk to a testee share."""

import re
import textwrap

from opdoc.conformance.limits import Limits
from opdoc.conformance.testees.compiled import CompiledTestee
from opdoc.languages import language
from opdoc.languages.base import Context
from opdoc.registry import installed_registry
from tests.support import require_tool


def compiled_testee(name, programs):
    target = language(name, Context(installed_registry()))
    require_tool(target.check_toolchain, f"a compiler for {target.title}")
    return CompiledTestee(target, programs, Limits(workers=1))


def script_in(reason):
    """The first script of plain TensorFlow in a row's reason."""
    return textwrap.dedent(re.search(r"(?m)^    import .*(\n    .*)*", reason)[0])
