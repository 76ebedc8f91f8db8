"""Programs that are given TensorFlow's files, and run with no variable set and no Python."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from opdoc.registry.installed import installed_tensorflow
from tests.deploying.support import LANGUAGES, PRODUCTS
from tests.support import opdoc, require

pytestmark = [pytest.mark.slow, pytest.mark.linux]


@pytest.fixture
def start(sdk, jdk):
    """Gives a function that runs a sample in an empty environment, and returns all that it prints."""

    def started(language, folder, *options, succeeds=True):
        command = {
            "csharp": [sdk.executable, folder / "Sample.dll"],
            "java": [jdk.java, *options, "-jar", folder / "sample.jar"],
        }[language]
        done = subprocess.run(command, env={}, cwd="/", capture_output=True, encoding="utf-8", timeout=300)
        assert (done.returncode == 0) == succeeds, done.stderr
        return done.stdout + done.stderr

    return started


@pytest.fixture(scope="module", params=["the wheel's", "conda-forge's"])
def shipped(request, programs, tmp_path_factory):
    source = []
    if request.param != "the wheel's":
        source = ["--from", require(os.environ.get("OPDOC_TEST_LIBTENSORFLOW"), "OPDOC_TEST_LIBTENSORFLOW")]
    folder = programs(tmp_path_factory.mktemp("mon dépôt"))
    assert Path(opdoc("library-path", "--copy-to", folder, *source).stdout.strip()).parent == folder
    yield folder
    shutil.rmtree(folder)


def test_a_program_finds_the_library_beside_itself(shipped, start):
    assert PRODUCTS["csharp"] in start("csharp", shipped)


def test_a_jar_finds_it_beside_itself_or_in_the_library_path(shipped, programs, start, tmp_path):
    # With no locale set, a JVM cannot name a folder that has an accent.
    (tmp_path / "link").symlink_to(shipped)
    assert PRODUCTS["java"] in start("java", programs(tmp_path / "app"), f"-Djava.library.path={tmp_path / 'link'}")
    for file in shipped.glob("*.so*"):
        (tmp_path / "app" / file.name).hardlink_to(file)
    assert PRODUCTS["java"] in start("java", tmp_path / "app")


def test_a_program_finds_it_under_runtimes(shipped, programs, start, tmp_path):
    (tmp_path / "runtimes/linux-x64").mkdir(parents=True)
    (tmp_path / "runtimes/linux-x64/native").symlink_to(shipped)
    assert PRODUCTS["csharp"] in start("csharp", programs(tmp_path))


@pytest.mark.parametrize("language", LANGUAGES)
def test_with_one_file_of_the_two_the_error_names_the_other(language, programs, start, tmp_path):
    library = installed_tensorflow().library
    (tmp_path / library.name).symlink_to(shutil.copy(library, tmp_path / "copy"))
    said = start(language, programs(tmp_path), succeeds=False)
    (tmp_path / "copy").unlink()
    assert "libtensorflow_framework.so.2: cannot open shared object file" in said
    assert str(tmp_path / library.name) in said and "--copy-to" in said


@pytest.mark.parametrize("language", LANGUAGES)
def test_with_none_the_error_lists_the_places(language, programs, start, tmp_path):
    said = start(language, programs(tmp_path), succeeds=False)
    assert f"\n  {tmp_path}\n" in said
    assert "libtensorflow.so: cannot open shared object file" in said


def test_one_option_makes_publish_carry_it(publish, start, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    done = publish("-o", tmp_path / "out", "-p:BundleTensorFlow=true")
    assert done.returncode == 0, done.stdout
    assert PRODUCTS["csharp"] in start("csharp", tmp_path / "out")
    shutil.rmtree(tmp_path / "out")


def test_it_makes_pack_carry_a_folders_files(sdk, projects, tmp_path):
    """Stand-ins, since compressing TensorFlow takes a minute."""
    names = {"libtensorflow_cc.so.2", "libtensorflow_framework.so.2"}
    for name in (*names, ".opdoc-copied"):
        (tmp_path / name).write_text(name)
    options = ["--disable-build-servers", "-warnaserror", f"-p:BundleTensorFlow={tmp_path}", "-o", tmp_path / "out"]
    done = sdk.run("pack", *options, cwd=projects / "csharp")
    assert done.returncode == 0, done.stdout
    packed = zipfile.ZipFile(next(tmp_path.glob("out/*.nupkg"))).namelist()
    assert {name for name in packed if "runtimes" in name} == {f"runtimes/linux-x64/native/{name}" for name in names}
