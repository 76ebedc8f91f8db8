import pytest

from opdoc.languages.templates import Templates
from tests.goldens.refresh import EXPECTED, generate

HINT = "If the change is meant, run `python -m tests.goldens.refresh` and review the diff."


@pytest.mark.parametrize("is_sandboxed", [False, True])
def test_output_is_as_checked_in(is_sandboxed, tmp_path):
    generated = generate(Templates(tmp_path if is_sandboxed else None))
    files = (file for file in EXPECTED.rglob("*") if file.is_file())
    expected = {file.relative_to(EXPECTED).as_posix(): file.read_text(encoding="utf-8") for file in files}
    assert sorted(generated) == sorted(expected), HINT
    for path, text in generated.items():
        assert text == expected[path], f"{path} has changed. {HINT}"
