import os

import pytest

from tests.support import require


@pytest.fixture(scope="session")
def tpu_python():
    return require(os.environ.get("OPDOC_TPU_PYTHON"), "OPDOC_TPU_PYTHON, the interpreter that `opdoc tpu-env` makes")
