"""What can be checked of `--device tpu` with no TPU. Nothing here is evidence that it works on one."""

import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from opdoc.cases import cases_by_op
from opdoc.cases.kit import Case
from opdoc.cases.tpu._shared import BATCH, LEARNING_RATE, OPTIMIZERS, ROWS, WIDTH, embedding_config
from opdoc.conformance.limits import Limits
from opdoc.conformance.replies import decode_reply
from opdoc.conformance.testees import Request
from opdoc.conformance.testees.python import PythonTestee
from opdoc.conformance.testees.tpu import check_tpu
from opdoc.errors import OpdocError
from opdoc.languages.base import Context
from opdoc.model.devices import DEVICES
from opdoc.output import write_folder
from opdoc.registry import installed_registry
from opdoc.registry.tpu_driver import without_driver
from tests.support import REPOSITORY, opdoc, run

TPU, TPU_LOWERED = DEVICES["tpu"], DEVICES["tpu-lowered"]


def test_no_tpu_is_status_2_and_points_to_tpu_lowered():
    if any(Path("/dev").glob("accel*")) or any(Path("/dev").glob("vfio/[0-9]*")):
        pytest.skip("this machine may have a TPU")
    done = opdoc("conform", "Abs", "--device", "cpu,tpu", "--tpu-python", sys.executable, status=2)
    assert "no TPU" in done.stderr and "--device tpu-lowered" in done.stderr
    assert not done.stdout


@pytest.mark.slow
def test_an_environment_without_the_driver_is_refused(tpu_python, tmp_path):
    (tmp_path / "accel0").touch()
    with pytest.raises(OpdocError, match="lacks libtpu"):
        check_tpu([TPU], Path(tpu_python), dev=tmp_path)


@pytest.mark.parametrize(
    ("python", "cause"),
    [
        (None, "needs the TPU build"),
        (Path("nowhere"), "cannot run it"),
        (Path(sys.executable), "not a Python that has"),
    ],
)
def test_a_wrong_interpreter_gets_the_remedy(python, cause):
    with pytest.raises(OpdocError, match=f"{cause}.*opdoc tpu-env"):
        check_tpu([TPU_LOWERED], python)


def test_tpu_env_leaves_a_users_folder_alone(tmp_path):
    (tmp_path / "pyvenv.cfg").write_text("home = /usr/bin\n")
    assert "did not write" in opdoc("tpu-env", tmp_path, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["pyvenv.cfg"]


def test_only_products_get_the_tolerance_of_bfloat16():
    assert TPU.tolerance("BatchMatMulV2") == TPU.tolerance("Conv2D") > 10 * TPU.tolerance("Exp")
    assert TPU_LOWERED.tolerance("BatchMatMulV2") == 0


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_tensorflow_reads_the_embedding_configuration(optimizer):
    from tensorflow.core.protobuf.tpu.tpu_embedding_configuration_pb2 import TPUEmbeddingConfiguration

    config = TPUEmbeddingConfiguration.FromString(embedding_config(4, optimizer))
    (table,), (feature,) = config.table_descriptor, config.feature_descriptor
    assert (config.mode, config.num_hosts, config.num_tensor_cores) == (config.TRAINING, 1, 4)
    assert (table.vocabulary_size, table.dimension, feature.input_shape) == (ROWS, WIDTH, [BATCH])
    assert table.optimization_parameters.learning_rate.constant == LEARNING_RATE
    assert table.optimization_parameters.WhichOneof("parameters").replace("_", "") == optimizer.lower()


def host_graph(case, folder):
    from opdoc.conformance.worker.example import Example
    from opdoc.conformance.worker.replication import HostGraph

    request = Request(case.build(installed_registry()).program, TPU)
    job = PythonTestee(Context(installed_registry()), folder, Limits()).job(request, "tpu-host")
    return HostGraph(Example(job))


def shipped(op, name):
    return next(case for case in cases_by_op(installed_registry().select([op]))[op] if case.name == name)


@pytest.fixture
def four_cores():
    from tests.tpu.without_device import topology

    return topology(1)


def test_nodes_are_placed_as_tensorflows_own_tpu_code_places_them(four_cores, tmp_path):
    from opdoc.conformance.worker.tpu import assign_devices

    host = host_graph(shipped("DynamicEnqueueTPUEmbeddingRaggedTensorBatch", "training_step_on_4_cores"), tmp_path)
    assert assign_devices(host, four_cores) == ""
    devices = {op.type: op.device for op in host.graph.get_operations()}
    assert devices["ConfigureTPUEmbedding"] == "/device:TPU_SYSTEM:0"
    assert devices["DynamicEnqueueTPUEmbeddingRaggedTensorBatch"] == "/device:CPU:0"
    marked = [op.type for op in host.graph.get_operations() if "_tpu_replicate" in op.node_def.attr]
    assert marked == ["TPUReplicateMetadata", "RecvTPUEmbeddingActivations", "SendTPUEmbeddingGradients", "Identity"]
    assert len(host.metadata.get_attr("device_assignment")) == 4 * 4


def test_a_case_for_another_number_of_cores_is_skipped(four_cores, tmp_path):
    from opdoc.conformance.worker.tpu import assign_devices

    host = host_graph(shipped("SendTPUEmbeddingGradients", "training_step_on_8_cores"), tmp_path)
    assert assign_devices(host, four_cores) == "the case configures embeddings for 8 cores, and this TPU has 4"


@pytest.mark.parametrize("feature", ["UNSUPPORTED", "V2"])
def test_embedding_cases_are_skipped_on_a_tpu_without_that_engine(feature, tmp_path):
    from opdoc.conformance.worker.tpu import assign_devices
    from tests.tpu.without_device import topology

    host = host_graph(shipped("SendTPUEmbeddingGradients", "training_step_on_4_cores"), tmp_path)
    assert assign_devices(host, topology(1, feature)).endswith(f"embedding feature V1, and this TPU's is {feature}")


@pytest.mark.slow
def test_every_hardware_case_gets_as_far_as_the_missing_device(tpu_python, tmp_path):
    registry = installed_registry()
    python = PythonTestee(Context(registry), tmp_path, Limits())
    write_folder(tmp_path, dict(python.language.project()))
    cases = {case.id: case for cases in cases_by_op(registry).values() for case in cases if case.needs == "tpu"}
    own = {"modules": {"ops": python.language.package_name}}
    jobs = {
        name: python.job(Request(case.build(registry).program, TPU), "tpu-host") | own for name, case in cases.items()
    }
    environment = without_driver() | {"PYTHONPATH": f"{tmp_path}:{REPOSITORY}"}
    done = run(tpu_python, Path(__file__).with_name("without_device.py"), input=json.dumps(jobs), env=environment)
    replies = json.loads(done.stdout)
    assert replies.keys() == cases.keys() and len(cases) > 100
    missing = "[Nn]o TPU_SYSTEM devices? found|No matching devices found for '/device:TPU_SYSTEM:0'"
    for name, reply in replies.items():
        assert re.search(cases[name].refused or missing, reply["error"]["message"]), name


def test_a_dequeue_does_not_wait_for_the_computation(tmp_path):
    host = host_graph(shipped("OutfeedDequeue", "outfeed"), tmp_path)
    assert not host.graph.get_operation_by_name("OutfeedDequeue").control_inputs
    assert "OutfeedEnqueue" in [op.type for op in host.graph.get_operation_by_name("Identity").control_inputs]


def test_the_hosts_steps_run_in_the_order_written(tmp_path):
    from opdoc.conformance.worker.tpu import run_in_steps

    def enqueue_twice(g):
        queue = g.FIFOQueueV2(component_types=["int32"], shapes=[[]])
        for value in (7, 8):
            g.QueueEnqueueV2(queue, [np.int32(value)])
        g.fetch(g.QueueDequeueManyV2(queue, 2, component_types=["int32"]))

    host = host_graph(Case("QueueEnqueueV2", "twice", enqueue_twice), tmp_path)
    assert decode_reply(run_in_steps(host, [7, 8])).outputs[0].tolist() == [7, 8]
