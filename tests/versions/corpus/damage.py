"""Seeded changes to a sound model. Most break it and some are harmless; a real TensorFlow says which."""

import random
import shutil

from opdoc.registry.protos import message_class

FLOAT, INT32 = 1, 3


class Copy:
    def __init__(self, source, path, seed):
        self.path, self.random = path, random.Random(seed)
        (shutil.copytree if source.is_dir() else shutil.copy)(source, path)
        self.file = path / "saved_model.pb" if source.is_dir() else path
        self.message = message_class("SavedModel" if source.is_dir() else "GraphDef").FromString(self.file.read_bytes())
        self.meta = self.message.meta_graphs[0] if source.is_dir() else None
        self.graph = self.meta.graph_def if self.meta else self.message

    def pick(self, wanted=lambda node: True):
        """A node, and the nodes of its graph or function. IndexError if none is as wanted."""
        bodies = [self.graph.node, *(function.node_def for function in self.graph.library.function)]
        return self.random.choice([(node, body) for body in bodies for node in body if wanted(node)])

    def node(self, wanted=lambda node: True):
        return self.pick(wanted)[0]

    def function(self):
        return self.random.choice([function for function in self.graph.library.function if function.ret])

    def one_file(self, pattern):
        return self.random.choice(sorted(self.path.glob(pattern)))


def takes_data(node):
    return node.input and not node.input[0].startswith("^")


def takes_floats(node):
    return takes_data(node) and "T" in node.attr and node.attr["T"].type == FLOAT


def holds_bytes(node):
    return node.op == "Const" and node.attr["value"].tensor.tensor_content


def dangling_input(copy):
    copy.node(takes_data).input[0] = "absent"


def dangling_control_input(copy):
    copy.node(takes_data).input.append("^absent")


def absent_output(copy):
    node = copy.node(takes_data)
    node.input[0] = (node.input[0].rpartition(":")[0] or node.input[0]) + ":70"


def integer_edge(copy):
    node, body = copy.pick(takes_floats)
    body.add(name="seven", op="Const", attr={"dtype": {"type": INT32}, "value": {"tensor": {"dtype": INT32}}})
    node.input[0] = "seven" if node in copy.graph.node else "seven:output:0"


def invalid_type(copy):
    copy.node(takes_floats).attr["T"].type = 0


def cycle(copy):
    node = copy.node(takes_floats)
    node.input.append(f"^{node.name}")


def dropped_input(copy):
    del copy.node(takes_floats).input[0]


def dropped_attr(copy):
    attrs = copy.node(lambda node: node.attr).attr
    del attrs[copy.random.choice(sorted(attrs))]


def repeated_name(copy):
    node, body = copy.pick()
    body.add(name=node.name, op="NoOp")


def unknown_op(copy):
    copy.node().op = "Absent"


def absent_colocation(copy):
    copy.node(takes_floats).attr["_class"].list.s.append(b"loc:@absent")


def garbled_device(copy):
    copy.node(takes_floats).device = "/no such:thing"


def short_constant(copy):
    tensor = copy.node(holds_bytes).attr["value"].tensor
    tensor.tensor_content = tensor.tensor_content[:-1]


def constant_of_another_type(copy):
    copy.node(lambda node: node.op == "Const" and node.attr["dtype"].type == FLOAT).attr["value"].tensor.dtype = INT32


def weights_of_another_rank(copy):
    node = copy.node(lambda node: holds_bytes(node) and len(node.attr["value"].tensor.tensor_shape.dim) > 1)
    node.attr["value"].tensor.tensor_shape.dim.add(size=1)


def missing_function(copy):
    copy.graph.library.function.remove(copy.function())


def dangling_return(copy):
    returned = copy.function().ret
    returned[min(returned)] = "absent:output:0"


def return_of_another_type(copy):
    copy.function().signature.output_arg[0].type = 18


def extra_parameter(copy):
    copy.function().signature.input_arg.add(name="extra", type=FLOAT)


def short_module(copy):
    module = copy.node(lambda node: node.op == "XlaCallModule").attr["module"]
    module.s = module.s[:-20]


def uncalled_unknown_op(copy):
    copy.graph.library.function.add(signature={"name": "uncalled"}, node_def=[{"name": "n", "op": "Absent"}])


def shuffled_nodes(copy):
    copy.graph.node.sort(key=lambda node: copy.random.random())


def private_attr(copy):
    copy.node().attr["_mine"].i = 1


def dangling_signature(copy):
    outputs = copy.meta.signature_def["serving_default"].outputs
    outputs[min(outputs)].name = "absent:0"


def unfed_input(copy):
    copy.meta.signature_def["serving_default"].inputs.clear()


def _objects(copy):
    return copy.meta.object_graph_def


def dangling_object(copy):
    _objects(copy).nodes[0].children[0].node_id = 9999


def variable_of_another_type(copy):
    copy.random.choice([one for one in _objects(copy).nodes if one.HasField("variable")]).variable.dtype = INT32


def uncaptured_variables(copy):
    functions = [one for one in _objects(copy).concrete_functions.values() if one.bound_inputs]
    for function in (functions[0], *functions):
        function.ClearField("bound_inputs")


def garbled_debug_info(copy):
    (copy.path / "debug").mkdir()
    (copy.path / "debug/saved_model_debug_info.pb").write_bytes(b"\xff" * 9)


def no_variables(copy):
    shutil.rmtree(copy.path / "variables")


def no_shard(copy):
    copy.one_file("variables/*.data-*").unlink()


def short_file(copy):
    file = copy.one_file("variables/*")
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


def flipped_bit(copy):
    file = copy.one_file("variables/*.data-*")
    data = bytearray(file.read_bytes())
    data[copy.random.randrange(len(data))] ^= 1
    file.write_bytes(data)


def other_variables(copy):
    no_variables(copy)
    shutil.copytree(copy.path.with_name("keras_dense_wider") / "variables", copy.path / "variables")


def no_asset(copy):
    copy.one_file("assets/*").unlink()


def no_fingerprint(copy):
    copy.one_file("fingerprint.pb").unlink()


def garbled_fingerprint(copy):
    copy.one_file("fingerprint.pb").write_bytes(b"\xff" * 9)


_GRAPHS = ("frozen_cnn.pb", "frozen_transformer.pb", "frozen_lstm.pb", "loop.pb", "jit.pb", "switch.pb")
_MODELS = ("keras_dense", "keras_cnn", "keras_lstm", "vocabulary", "first_generation", "loop")
_OF_GRAPHS = (
    *(dangling_input, dangling_control_input, absent_output, integer_edge, invalid_type, cycle, dropped_input),
    *(dropped_attr, repeated_name, unknown_op, absent_colocation, garbled_device, short_constant),
    *(constant_of_another_type, weights_of_another_rank, missing_function, dangling_return, return_of_another_type),
    *(extra_parameter, uncalled_unknown_op, shuffled_nodes, private_attr),
)
_OF_FOLDERS = (dangling_signature, no_variables, no_shard, short_file, flipped_bit, other_variables, no_asset)
_OF_FOLDERS += (no_fingerprint, garbled_fingerprint, garbled_debug_info, unfed_input, dangling_object)
_OF_FOLDERS += (variable_of_another_type, uncaptured_variables)


def write_damaged(folder, seed, copies):
    """Applies each change to `copies` of the GraphDefs in `folder`, and to as many of its SavedModels."""
    for changes, names in ((_OF_GRAPHS, _GRAPHS), (_OF_GRAPHS + _OF_FOLDERS, _MODELS)):
        for change in changes:
            _write_copies(change, [folder / name for name in names], seed, copies)
    _write_copies(short_module, [folder / "stablehlo_0_9", folder / "stablehlo_0_9.pb"], seed, copies)


def write_each_once(folder, seed):
    for changes, names in ((_OF_GRAPHS, _GRAPHS + _MODELS), (_OF_FOLDERS, _MODELS)):
        for change in changes:
            _write_copies(change, [folder / name for name in names if (folder / name).exists()], seed, 1)
    _write_copies(short_module, [folder / "stablehlo_0_19"], seed, 1)


def _write_copies(change, sources, seed, copies):
    random.Random(f"{seed} {change.__name__}").shuffle(sources)
    for source in sources:
        path = source.with_name(f"{change.__name__}-{seed}-{source.name}")
        if copies and (path.exists() or _write(change, source, path)):
            copies -= 1


def _write(change, source, path):
    copy = Copy(source, path, path.name)
    try:
        change(copy)
    except IndexError:  # The model has nothing of the kind.
        shutil.rmtree(path) if path.is_dir() else path.unlink()
        return False
    copy.file.write_bytes(copy.message.SerializeToString())
    return True
