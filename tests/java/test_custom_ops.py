"""Bindings for a custom-op library, beside the standard ones."""

import os

import pytest

from opdoc.languages.java.testee import compile_jar
from tests.java.support import build_cleanly
from tests.support import observations, opdoc

pytestmark = pytest.mark.slow

RESULT = '[2] [2] "abab"'


@pytest.fixture(scope="module")
def project(custom_op_library, tmp_path_factory):
    folder = tmp_path_factory.mktemp("custom")
    opdoc("bindings", "--lang", "java", "--library", custom_op_library, "-o", folder)
    return folder / "java"


@pytest.fixture(scope="module")
def jar(jdk, project):
    return compile_jar({file.name: file.read_text("utf-8") for file in sorted(project.glob("src/**/*.java"))})


def test_the_library_is_loaded_from_the_search_path(observe, bindings, jar, custom_op_library):
    seen = observe("Custom", jars=[*bindings, jar], TENSORFLOW_OP_LIBRARY_PATH=str(custom_op_library.parent))
    assert seen["ops"] == RESULT


def test_the_library_can_be_loaded_by_hand(observe, bindings, jar, custom_op_library):
    assert observe("Custom", custom_op_library, jars=[jar, *bindings]) == {
        "loaded": "true",
        "ops": RESULT,
        "eagerly": '"abab"',
    }


def test_a_missing_library_is_named(observe, bindings, jar, tmp_path):
    seen = observe("Custom", tmp_path / "absent.so", jars=[*bindings, jar], TENSORFLOW_OP_LIBRARY_PATH="")
    assert seen["loaded"] == seen["ops"] == "UnsatisfiedLinkError"
    assert "absent.so" in seen["loaded message"]
    assert "AddScaled comes from libdemo_ops.so" in seen["ops message"]


def test_a_library_of_kernels_is_loaded_too(jdk, launch, custom_op_library, kernel_library, tmp_path):
    opdoc("bindings", "--lang", "java", "--library", custom_op_library, "--library", kernel_library, "-o", tmp_path)
    folders = f"{custom_op_library.parent}{os.pathsep}{kernel_library.parent}"
    classes = build_cleanly(jdk, tmp_path / "java")
    done = launch("-cp", classes, tmp_path / "java/sample/Sample.java", TENSORFLOW_OP_LIBRARY_PATH=folders)
    assert observations(done.stdout) == {"kernels": "loaded"}


def test_the_project_stands_alone_in_a_package_of_its_own(jdk, launch, custom_op_library, tmp_path):
    opdoc("bindings", "--lang", "java", "--library", custom_op_library, "--package", "com.acme", "-o", tmp_path)
    classes = build_cleanly(jdk, tmp_path / "java")
    assert all((classes / f"{name}.class").exists() for name in ("com/acme/op/core/AddScaled", "org/tensorflow/Graph"))
    done = launch(
        f"-Djava.library.path={custom_op_library.parent}", "-cp", classes, tmp_path / "java/sample/Sample.java"
    )
    assert done.stdout.endswith("[[1.0, 4.0], [9.0, 16.0]]\n")
