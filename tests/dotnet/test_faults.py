"""The faults that only source in C#, VB or F# can show, ruled out on the real TensorFlow."""

import pytest

from opdoc.languages.building import CompileError
from tests.binding_faults import printed_by
from tests.dotnet.support import COMPILED, program
from tests.support import observations

pytestmark = pytest.mark.slow

EXPECTED = printed_by("dotnet")
SPLIT_WITHOUT_ITS_ATTR = {
    "csharp": ("new OpDoc.TensorFlow.Graph().Split(null, null);", "CS7036.*num_split"),
    "vb": (
        "Module M\nSub Main()\nCall New OpDoc.TensorFlow.Graph().Split(Nothing, Nothing)\nEnd Sub\nEnd Module",
        "BC30455.*num_split",
    ),
    "fsharp": ("(new OpDoc.TensorFlow.Graph()).Split(null, null) |> ignore", "FS0501.*num_split"),
}


@pytest.fixture(scope="module", params=COMPILED)
def seen(request, standard, compile_program, launch):
    target = standard(request.param)
    return observations(launch(compile_program(target, program(f"Faults.{target.extension}"))))


@pytest.mark.parametrize("kind", EXPECTED)
def test_fault_is_absent(seen, kind):
    assert seen[kind] == EXPECTED[kind]


@pytest.mark.parametrize("name", COMPILED)
def test_a_required_attr_cannot_be_left_out(standard, compile_program, name):
    source, message = SPLIT_WITHOUT_ITS_ATTR[name]
    with pytest.raises(CompileError, match=message):
        compile_program(standard(name), source)
