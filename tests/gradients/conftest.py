import pytest

from opdoc.languages import language
from opdoc.languages.base import Context
from opdoc.languages.building import write_files
from opdoc.languages.dotnet import testee as dotnet
from opdoc.languages.dotnet.sdk import find_sdk
from opdoc.languages.java import testee as java
from opdoc.languages.java.jdk import find_jdk
from opdoc.registry import installed_registry
from opdoc.registry.installed import installed_tensorflow
from tests.support import require_tool, run


@pytest.fixture(scope="session")
def execute(tmp_path_factory):
    """Gives a function that compiles a program against the bindings, runs it in a folder, and returns its output."""

    def executed(name, sources, folder):
        target = language(name, Context(installed_registry()))
        require_tool(target.check_toolchain, f"a compiler for {target.title}")
        built = tmp_path_factory.mktemp(name)
        environment = {"TENSORFLOW_LIBRARY": str(installed_tensorflow().library)}
        if name == "java":
            jars = java.build_bindings(target)
            path = java.class_path(built, [*jars, java.compile_jar(sources, jars)])
            main = next(iter(sources)).removesuffix(".java")
            command = [find_jdk().java, "--enable-native-access=ALL-UNNAMED", "-Xmx64m", "-Xss8m", "-cp", path, main]
        else:
            bindings = dotnet.build_bindings(target)
            write_files(built, {**bindings, **dotnet.build_against(target, bindings, sources, "Run", is_program=True)})
            command, environment = [find_sdk().executable, built / "Run.dll"], environment | find_sdk().environment
        return run(*command, folder, cwd=folder, env=environment, timeout=300).stdout

    return executed


@pytest.fixture(scope="session")
def from_python(tmp_path_factory):
    """A folder with a Keras model and a checkpoint, and the model's gradients: by its input, then by its weights."""
    import tensorflow as tf

    folder = tmp_path_factory.mktemp("from_python")
    layers = tf.keras.layers
    tf.keras.utils.set_random_seed(1)
    given = layers.Input([2], name="x")
    model = tf.keras.Model(given, layers.Dense(2)(layers.Dense(3, "tanh")(given)))
    model.export(str(folder / "model"), verbose=False)
    tf.train.Checkpoint(weight=tf.Variable([5.0, 6.0])).write(str(folder / "python"))
    x = tf.constant([[1.0, -2.0]])
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = model(x)
    return folder, [each.numpy() for each in tape.gradient(y, [x, *model.trainable_variables])]
