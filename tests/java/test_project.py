"""What `opdoc bindings --lang java` writes, built as a user would build it."""

import os
import re
import zipfile
from xml.etree import ElementTree

import pytest

from opdoc.languages.java.original import original_places
from opdoc.languages.java.testee import class_path, compile_jar
from opdoc.registry import installed_registry
from tests.awkward_ops import awkward_op_list
from tests.java.support import build_cleanly, program, run_tool
from tests.support import AWKWARD, REPOSITORY, blocks, opdoc, run

pytestmark = pytest.mark.slow

REFLECTED = ["BatchFunction", "DynamicEnqueueTPUEmbeddingRaggedTensorBatch", "TPUReplicateMetadata"]


def generate(folder, *options, **more):
    opdoc("bindings", "--lang", "java", "-o", folder, *options, **more)
    return folder / "java"


def files(folder):
    return {
        file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.java") if "target" not in file.parts
    }


def source(project, name):
    (file,) = project.glob(f"src/main/java/org/tensorflow/op/*/{name}.java")
    return file.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def project(jdk, tmp_path_factory):
    """Every op, compiled with no warning from javac or from doclint."""
    folder = generate(tmp_path_factory.mktemp("bindings"))
    build_cleanly(jdk, folder)
    return folder


def test_the_sample_runs(project, launch):
    done = launch("-cp", project / "target/classes", project / "sample/Sample.java")
    assert done.stdout.endswith("[[19.0, 22.0], [43.0, 50.0]]\n")


def test_the_pom_has_no_dependencies(project):
    tags = {element.tag.partition("}")[2] for element in ElementTree.parse(project / "pom.xml").iter()}
    assert "artifactId" in tags
    assert "dependency" not in tags


def test_compiled_classes_are_what_show_prints(project, standard, launch, tmp_path):
    """For the ops of the reference pages, and then for all the others."""
    jar = compile_jar({"Reflect.java": program("Reflect.java")})
    names = list(installed_registry())
    arguments = [standard.api.op_class(op).full_name for op in installed_registry().values()]
    output = launch("-cp", f"{class_path(tmp_path, [jar])}{os.pathsep}{project}/target/classes", "Reflect", *arguments)
    compiled = dict(zip(names, output.stdout.splitlines(), strict=True))
    shown = dict(zip(names, opdoc("show", *names, "--lang", "java").stdout.split("\n\n"), strict=True))
    for name in (*REFLECTED, *names):
        declarations = re.split(r"[{;]", re.sub(r"(?<=\()\s+", "", shown[name]))[:-1]
        assert sorted(compiled[name].split(";")) == sorted(" ".join(each.split()) for each in declarations)


def test_every_name_of_the_original_api_makes_its_op(project, launch, tmp_path):
    jar = compile_jar({"Names.java": program("Names.java")})
    found = launch("-cp", f"{class_path(tmp_path, [jar])}{os.pathsep}{project}/target/classes", "Names").stdout
    places = [place for each in original_places().values() for place in each]
    assert len(places) == 1037
    for place in places:
        group = "" if place.package == "core" else f"{place.package}."
        method = f"{group}{place.name[0].lower()}{place.name[1:]}"
        assert f"\n{method} org.tensorflow.op.{place.package}.{place.name}\n" in f"\n{found}"
        text = (project / f"src/main/java/org/tensorflow/op/{place.package}/{place.name}.java").read_text("utf-8")
        assert f'scope.opBuilder("{place.op}")' in text


def test_the_jar_is_a_named_module_with_the_licence(jdk, project, launch, tmp_path):
    (command,) = re.findall("^jar .*", (project / "README.md").read_text("utf-8"), re.M)
    run(jdk.javac.with_stem("jar"), *command.split()[1:], cwd=project)
    jar = project / "target/tensorflow-ops.jar"
    assert "Apache License" in zipfile.Path(jar, "META-INF/LICENSE").read_text("utf-8")
    modular = ["-p", jar, "--add-modules", "org.tensorflow", "--enable-native-access=org.tensorflow"]
    assert launch(*modular, project / "sample/Sample.java").stdout.endswith("[[19.0, 22.0], [43.0, 50.0]]\n")


def test_a_removed_op_warns_and_points_to_its_replacement(jdk, project, tmp_path):
    (tmp_path / "Old.java").write_text(
        "class Old { Object f(org.tensorflow.op.Ops tf) { return tf.batchMatrixInverse(null); } }"
    )
    command = [jdk.javac, "-Xlint:deprecation", "-cp", project / "target/classes", tmp_path / "Old.java"]
    assert "[deprecation]" in run(*command).stderr
    assert re.search(r"@deprecated .*\{@link \S+\.linalg\.Inv}", source(project, "BatchMatrixInverse"))


def test_prose_reads_cleanly(project):
    assert "<em>tag</em>/image" in source(project, "ImageSummary")
    assert "<code>y = |x|</code>" in source(project, "Abs")
    assert "```" not in source(project, "TensorArrayConcat")
    assert "<pre>" in source(project, "TensorArrayConcat")
    assert "The TensorFlow Authors" in source(project, "Abs")


def test_output_is_the_same_every_time(project, tmp_path):
    assert files(generate(tmp_path, env={"PYTHONHASHSEED": "7", "LC_ALL": "C"})) == files(project)


def test_the_manuals_examples_run(project, launch, tmp_path):
    manual = (REPOSITORY / "docs/java.md").read_text(encoding="utf-8")
    first, *fragments = blocks("java.md", "java")
    # Each later example goes on from the end of the first one.
    head, tail = first.rsplit("  }\n}", 1)
    imports = "import java.util.*; import org.tensorflow.types.*;\n"
    whole = imports + head + "".join(f"{{ {fragment} }}\n" for fragment in fragments) + "}}" + tail
    (tmp_path / "Hello.java").write_text(whole, encoding="utf-8")
    printed = launch("-cp", project / "target/classes", tmp_path / "Hello.java").stdout.splitlines()
    assert printed == re.findall(r"// prints (.*)", manual)


def test_awkward_ops_in_another_package_compile_and_pass_javadoc(jdk, launch, tmp_path):
    project = generate(tmp_path / "é b", "--ops", AWKWARD, "--package", "io.acme.tf")
    classes = build_cleanly(jdk, project)
    run_tool(jdk.javac.with_stem("javadoc"), project, "-Werror", "-d", "target/docs")
    assert not any(b"org.tensorflow" in text for text in files(project).values())
    assert not any("<script>doc" in page.read_text("utf-8") for page in project.glob("target/docs/io/**/*.html"))
    done = launch("-cp", classes, project / "sample/Sample.java", LC_ALL="C.UTF-8")
    assert done.stdout.endswith("[[1.0, 4.0], [9.0, 16.0]]\n")


def test_a_group_does_not_hide_a_package_of_its_name(jdk, tmp_path):
    selection = [f"--only={op}" for op in ("Shape", "Placeholder", "MaxPool", "MaxPoolV2", "ReadFile")]
    build_cleanly(jdk, generate(tmp_path, *selection, "--package", "io.acme"))


@pytest.mark.parametrize("seed", [1, 2])
def test_made_up_ops_compile(jdk, tmp_path, seed):
    (tmp_path / "ops.pbtxt").write_text(awkward_op_list(seed, 150))
    classes = build_cleanly(jdk, generate(tmp_path, "--ops", tmp_path / "ops.pbtxt"))
    names = [file.stem.lower() for file in classes.glob("org/tensorflow/op/*/*.class") if "$" not in file.stem]
    assert len(set(names)) == 150 + len(["Constant", "Gradients", "Zeros"])


@pytest.mark.linux
def test_an_old_jdk_is_named(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/javac").touch(0o755)
    (tmp_path / "release").write_text('JAVA_VERSION="17.0.9"\n')
    old = {"JAVA_HOME": str(tmp_path), "PATH": ""}
    generated = opdoc("bindings", "--lang", "java", "--only", "NoOp", "-o", tmp_path / "out", env=old)
    refused = opdoc("conform", "MatMul", "--lang", "java", status=2, env=old)
    for message in (generated.stderr, refused.stderr):
        assert re.search("needs JDK 22 or later.*is version 17.0.9.*conda-forge openjdk", message)
