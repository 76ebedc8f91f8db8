"""Models as TensorFlow writes them. Whether one runs depends on the release, and a few run nowhere else.

A GraphDef gives the node `result`, and a SavedModel has signatures. Each writer takes the path to write.
"""

import functools

import numpy as np
import tensorflow as tf
from tensorflow.compiler.tf2xla.ops import gen_xla_ops
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

v1 = tf.compat.v1
raw = tf.raw_ops


def variable(values, dtype=tf.float32):
    """Values that the optimiser cannot fold away, so that the op's kernel really runs."""
    return raw.EnsureShape(input=raw.PlaceholderWithDefault(input=tf.constant(values, dtype), shape=None), shape=None)


def matmul():
    return raw.MatMul(a=variable([[1, 2]]), b=variable([[3], [4]]))


def in_a_branch(body):
    return lambda: tf.cond(variable(True, tf.bool), body, body)


def top_k(**attrs):
    return raw.TopKV2(input=variable([1, 3, 2]), k=2, **attrs).indices


def conv():
    return raw.Conv(input=variable([[[[1.0]]]]), filter=[[[[2.0]]]], strides=[1] * 4, padding="VALID")


def bad_gather():
    return raw.GatherNd(params=variable([1, 2]), indices=[[0], [7]], bad_indices_policy="IGNORE")


def growing_list():
    empty = raw.TensorListReserve(element_shape=tf.constant([], tf.int32), num_elements=0, element_dtype=tf.float32)
    grown = raw.TensorListSetItem(input_handle=empty, index=2, item=1.0, resize_if_index_out_of_bounds=True)
    return raw.TensorListLength(input_handle=grown)


def compiled(body):
    return tf.function(body, jit_compile=True, autograph=False)


def lower_case():
    return tf.strings.length(tf.strings.lower(variable(["Ab"], tf.string)))


def determinant():
    return tf.linalg.det(variable([[1, 2], [3, 4]]))


def unforeseeable():
    """An input that is no constant, so that a call which takes it is really compiled."""
    return tf.floor(tf.random.uniform([2, 2])) + tf.constant([[1.0, 2], [3, 4]])


def spelled_length(x):
    return tf.strings.length(tf.strings.as_string(x))


def square():
    return tf.constant([[1.0, 2], [3, 4]])


def plus_length(of):
    return lambda x: x + tf.cast(spelled_length(of()), tf.float32)


def pinned(device):
    with tf.device(device):
        return unforeseeable()


def image(*shape):
    return tf.floor(tf.random.uniform(shape)) + 1


def large_constant_result():
    spread = compiled(lambda x: tf.fill([3000, 3000], tf.cast(spelled_length(x)[0, 0], tf.float32)))
    return tf.reduce_sum(image(1) + spread(square()))


def write_compiled_signature(body, path):
    module = tf.Module()
    module.run = tf.function(lambda x: {"result": body(x)}, input_signature=[tf.TensorSpec([2, 2])], jit_compile=True)
    tf.saved_model.save(module, str(path), module.run)


def after_unused(unused):
    return lambda: (unused(), matmul())[1]


def asserted():
    with tf.control_dependencies([tf.debugging.assert_positive(variable([1]), message="It must be positive")]):
        return matmul()


def loop():
    rows = tf.TensorArray(tf.float32, 3, element_shape=[1, 1])
    return tf.while_loop(lambda i, _: i < 3, lambda i, rows: (i + 1, rows.write(i, matmul())), (0, rows))[1].stack()


def gradient():
    x = variable([[1, 2], [3, 4]])
    return tf.gradients(tf.matmul(x, x) + tf.matmul(x[None], x[None]), x)[0]


def dataset(**options):
    return tf.data.Dataset.range(5).map(lambda x: x * x, **options).batch(2).reduce(np.int64(0), lambda a, b: a + b[0])


def generator():
    numbers = tf.data.Dataset.from_generator(lambda: [1], output_signature=tf.TensorSpec([], tf.int32))
    return numbers.reduce(0, lambda a, b: a + b)


def scatter(policy):
    return raw.ScatterNd(indices=[[1]], updates=variable([2]), shape=[3], bad_indices_policy=policy)


def stablehlo(release, version=9, op="stablehlo.add %x, %x : tensor<2xf32>", platform="CPU"):
    from tensorflow.compiler.mlir.stablehlo import stablehlo

    text = f"func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {{ %y = {op}\n return %y : tensor<2xf32> }}"
    module = stablehlo.serialize_portable_artifact_str(text, release)
    attrs = {"version": version, "module": module, "Sout": [[2]], "Tout": [tf.float32], "platforms": [platform]}
    return compiled(lambda: gen_xla_ops.xla_call_module(args=[tf.constant([1.0, 2])], **attrs)[0])()


CUSTOM_CALL = "stablehlo.custom_call @mine(%x) : (tensor<2xf32>) -> tensor<2xf32>"

# Each is saved both as a GraphDef and as a SavedModel.
SMALL = {
    "matmul": matmul,
    "matmul_in_function": in_a_branch(matmul),
    "top_k": top_k,
    "top_k_int64": lambda: top_k(index_type=tf.int64),
    "top_k_int64_k": lambda: raw.TopKV2(input=variable([1, 3, 2]), k=tf.constant(2, tf.int64)).values,
    "conv": conv,
    "conv_in_function": in_a_branch(conv),
    "bfloat16_atan": lambda: tf.cast(raw.Atan(x=variable([1], tf.bfloat16)), tf.float32),
    "bad_gather": bad_gather,
    "growing_list": growing_list,
    "int4": lambda: raw.Shape(input=raw.PlaceholderWithDefault(input=tf.constant(1, "int4"), shape=None)),
    "as_string_of_string": lambda: raw.AsString(input=variable(["a"], tf.string)),
    "scatter_default_policy": lambda: scatter("DEFAULT"),
    "scatter_error_policy": lambda: scatter("ERROR"),
    "sparse_gradient": lambda: tf.sparse.segment_sum(variable([[1], [2]]), [0, 1], [0, 0], sparse_gradient=True),
    "gradient": gradient,
    "loop": loop,
    "switch": lambda: tf.switch_case(variable(1, tf.int32), [matmul, lambda: -matmul()]),
    "dataset": dataset,
    "synchronous_dataset": lambda: dataset(synchronous=True),
    "no_kernel": lambda: tf.abs(raw.Round(x=variable([1], tf.complex64))),
    "numpy_function": lambda: tf.numpy_function(np.negative, [matmul()], tf.float32),
    "stateless_numpy_function": lambda: tf.numpy_function(np.negative, [matmul()], tf.float32, stateful=False),
    "py_function": in_a_branch(lambda: tf.py_function(tf.negative, [matmul()], tf.float32)),
    "generator": generator,
    "jit": lambda: compiled(matmul)(),
    "jit_loop": lambda: compiled(loop)(),
    "jit_assert": lambda: compiled(asserted)(),
    "jit_strings": lambda: compiled(lower_case)(),
    "jit_strings_outside": lambda: compiled(tf.negative)(lower_case()),
    "jit_determinant": lambda: compiled(determinant)(),
    "jit_determinant_in_branch": lambda: compiled(in_a_branch(determinant))(),
    "jit_unused_determinant": lambda: compiled(after_unused(determinant))(),
    "jit_strings_of_input": lambda: compiled(spelled_length)(unforeseeable()),
    "jit_determinant_of_input": lambda: compiled(tf.linalg.det)(unforeseeable()),
    "jit_int8_sum_of_input": lambda: compiled(tf.cumsum)(tf.cast(unforeseeable(), tf.int8)),
    "jit_strings_of_constant": lambda: compiled(spelled_length)(square()),
    "jit_determinant_of_constant": lambda: compiled(tf.linalg.det)(square()),
    "jit_int8_sum_of_constant": lambda: compiled(tf.cumsum)(tf.cast(square(), tf.int8)),
    "jit_input_and_constant_strings": lambda: compiled(plus_length(square))(unforeseeable()),
    "jit_input_and_default_strings": lambda: compiled(plus_length(matmul))(unforeseeable()),
    "jit_large_constant_result": large_constant_result,
    "pinned_to_absent_device": lambda: pinned("/CPU:1"),
    "pinned_to_worker": lambda: pinned("/job:worker/task:1"),
    "channels_first": lambda: tf.nn.depth_to_space(image(1, 4, 2, 2), 2, data_format="NCHW"),
    "jit_xla_only_op": lambda: compiled(lambda: gen_xla_ops.xla_sort(input=variable([2, 1])))(),
    "stablehlo_0_9": lambda: stablehlo("0.9.0", 5),
    "stablehlo_0_19": lambda: stablehlo("0.19.0"),
    "stablehlo_1_8_tan": lambda: stablehlo("1.8.0", op="stablehlo.tan %x : tensor<2xf32>"),
    "stablehlo_1_12_exp": lambda: stablehlo("1.12.0", op="stablehlo.exponential %x : tensor<2xf32>"),
    "stablehlo_1_12_add": lambda: stablehlo("1.12.0"),
    "stablehlo_call_1": lambda: stablehlo("0.9.0", 1),
    "stablehlo_call_10": lambda: stablehlo("0.9.0", 10),
    "stablehlo_for_cuda": lambda: stablehlo("0.9.0", 5, platform="CUDA"),
    "stablehlo_custom_call": lambda: stablehlo("0.9.0", 5, op=CUSTOM_CALL),
}


def graph_of(body):
    with tf.Graph().as_default() as graph:
        tf.identity(body(), "result")
    return graph.as_graph_def()


def write_graph(body, path):
    path.write_bytes(graph_of(body).SerializeToString())


def write_module(body, path):
    module = tf.Module()
    module.run = tf.function(lambda: {"result": body()}, input_signature=[], autograph=False)
    tf.saved_model.save(module, str(path), module.run)


def write_removed_op(producer, path):
    graph = graph_of(lambda: raw.MatrixInverse(input=variable([[2.0]])))
    next(node for node in graph.node if node.op == "MatrixInverse").op = "BatchMatrixInverse"
    graph.versions.producer = producer
    path.write_bytes(graph.SerializeToString())


def write_for_later_consumers(path):
    graph = graph_of(matmul)
    graph.versions.min_consumer = 2000
    path.write_bytes(graph.SerializeToString())


def write_first_generation_loop(path):
    v1.disable_control_flow_v2()
    write_graph(in_a_branch(loop), path)
    v1.enable_control_flow_v2()


def write_first_generation_model(path):
    """Reference variables, a partitioned one, and an op that no signature reaches and that cannot run."""
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [None, 4], "x")
        weights = v1.get_variable("weights", [4, 2], use_resource=False)
        bias = v1.get_variable("bias", [2], partitioner=v1.fixed_size_partitioner(2))
        y = tf.matmul(x, weights) + bias
        tf.numpy_function(print, [y], [])
        session.run(v1.global_variables_initializer())
        v1.saved_model.simple_save(session, str(path), {"x": x}, {"y": y})


def write_vocabulary(path):
    words = path.with_name("words.txt")
    words.write_text("a\nb\n")
    module = tf.Module()
    lines = tf.lookup.TextFileInitializer(str(words), tf.string, -2, tf.int64, -1)
    module.table = tf.lookup.StaticHashTable(lines, -1)
    module.scale = tf.Variable(np.int64([2, 3]), name="scale")
    spec = tf.TensorSpec([2], tf.string)
    module.run = tf.function(lambda x: {"y": module.table.lookup(x) * module.scale}, input_signature=[spec])
    tf.saved_model.save(module, str(path), module.run)
    words.unlink()


def keras_model(kind, width=4):
    import keras
    from keras import layers

    keras.utils.set_random_seed(1)
    if kind == "cnn":
        x = keras.Input((6, 6, 1))
        y = layers.BatchNormalization()(layers.Conv2D(width, 3, activation="relu")(x))
        y = layers.Flatten()(layers.MaxPooling2D()(layers.DepthwiseConv2D(2)(y)))
    elif kind == "transformer":
        x = keras.Input((3,), dtype="int32")
        y = layers.Embedding(8, width)(x)
        y = layers.LayerNormalization()(y + layers.MultiHeadAttention(2, 2)(y, y, use_causal_mask=True))
        y = layers.GlobalAveragePooling1D()(layers.Dense(width, "gelu")(y))
    elif kind in ("lstm", "gru"):
        x = keras.Input((3, 2))
        y = layers.LSTM(width)(x) if kind == "lstm" else layers.Bidirectional(layers.GRU(width))(x)
    elif kind == "text":
        x = keras.Input((1,), dtype="string")
        words = layers.TextVectorization(output_sequence_length=3)
        words.adapt(["a b c", "b c"])
        y = layers.GlobalMaxPooling1D()(layers.Embedding(8, width)(words(x)))
    else:
        x = keras.Input((3,))
        y = layers.Dropout(0.5)(layers.Dense(width, "tanh")(x))
    return keras.Model(x, layers.Dense(2, "softmax")(y))


def write_keras(kind, path, width=4):
    keras_model(kind, width).export(str(path))


def write_frozen(kind, path):
    model = keras_model(kind)
    spec = tf.TensorSpec(model.input_shape, model.inputs[0].dtype, "x")
    traced = tf.function(lambda x: tf.identity(model(x), "result")).get_concrete_function(spec)
    path.write_bytes(convert_variables_to_constants_v2(traced).graph.as_graph_def().SerializeToString())


def write_training(path):
    import keras

    module = tf.Module()
    model, optimizer = keras_model("dense"), keras.optimizers.Adam()
    optimizer.build(model.trainable_variables)
    module.state = [one.value for one in (*model.variables, *optimizer.variables)]

    def step(x):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(model(x)[:, 0])
        optimizer.apply(tape.gradient(loss, model.trainable_variables))
        return {"after": model(x)}

    module.step = tf.function(step, input_signature=[tf.TensorSpec([None, 3])])
    tf.saved_model.save(module, str(path), module.step)


KERAS = ("dense", "cnn", "transformer", "lstm", "gru", "text")
WRITERS = {
    **{name: functools.partial(write_module, body) for name, body in SMALL.items()},
    **{f"{name}.pb": functools.partial(write_graph, body) for name, body in SMALL.items()},
    **{f"keras_{kind}": functools.partial(write_keras, kind) for kind in KERAS},
    **{f"frozen_{kind}.pb": functools.partial(write_frozen, kind) for kind in KERAS[:4]},
    "keras_dense_wider": functools.partial(write_keras, "dense", width=5),
    "jit_signature": functools.partial(write_compiled_signature, tf.nn.softmax),
    "jit_signature_strings": functools.partial(
        write_compiled_signature, lambda x: in_a_branch(lambda: spelled_length(x))()
    ),
    "jit_signature_constant_strings": functools.partial(write_compiled_signature, lambda x: lower_case()),
    "jit_strings_of_constants.pb": functools.partial(write_graph, lambda: compiled(spelled_length)(matmul())),
    "jit_strings_of_fed_default.pb": functools.partial(
        write_graph, lambda: compiled(spelled_length)(v1.placeholder_with_default(square(), [2, 2], "x"))
    ),
    # No signature feeds these defaults, so they are constants.
    "jit_strings_of_default": functools.partial(write_module, lambda: compiled(spelled_length)(matmul())),
    "jit_determinant_of_default": functools.partial(write_module, lambda: compiled(tf.linalg.det)(matmul())),
    "jit_int8_sum_of_default": functools.partial(write_module, lambda: compiled(tf.cumsum)(variable([1, 2], tf.int8))),
    "jit_signature_folded_strings": functools.partial(write_compiled_signature, plus_length(square)),
    "training": write_training,
    "vocabulary": write_vocabulary,
    "first_generation": write_first_generation_model,
    "first_generation_loop.pb": write_first_generation_loop,
    "removed_op.pb": functools.partial(write_removed_op, 100),
    "removed_op_in_old_graph.pb": functools.partial(write_removed_op, 12),
    "min_consumer.pb": write_for_later_consumers,
}
