"""Inputs guessed from a schema: what they find, what they may say, and what they cannot reach."""

import json
import select
import shutil
import socket
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from opdoc.cases import callable_ops
from opdoc.cases.derived import Refusal, call_text, derived_cases, guess_named, search
from opdoc.cases.derived.handles import encoder_of
from opdoc.cases.derived.search import MAX_LOSSES
from opdoc.conformance import offline
from opdoc.conformance.guesses.reach import sign_of_network, why_not_run
from opdoc.model import Arg, DType, Op
from opdoc.registry import Registry, Source, installed_registry, load_registry
from opdoc.registry.installed import installed_tensorflow
from opdoc.registry.protos import message_class
from tests.support import opdoc, require, run


@pytest.fixture(scope="module")
def awkward_library(tmp_path_factory):
    folder, library = installed_tensorflow().folder, tmp_path_factory.mktemp("awkward") / "libawkward.so"
    flags = [f"-I{folder}/include", f"-L{folder}", "-l:libtensorflow_framework.so.2", "-l:libtensorflow_cc.so.2"]
    source = Path(__file__).with_name("awkward_ops.c")
    run(require(shutil.which("gcc"), "gcc"), "-shared", "-fPIC", "-w", source, "-o", library, *flags)
    return library


@pytest.fixture(scope="module")
def listener():
    """On the loopback address, and at a path. `reached()` says by which ways since it was last asked."""
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.create_server(f"{folder}/listener", family=socket.AF_UNIX) as local,
    ):
        udp.bind(tcp.getsockname())
        names = {tcp: "tcp", udp: "udp", local: "path"}

        def reached():
            ways = set()
            while ready := select.select(list(names), [], [], 0)[0]:
                for each in ready:
                    each.recv(1) if each is udp else each.accept()[0].close()
                    ways.add(names[each])
            return ways

        environment = {"LISTENER_PORT": str(tcp.getsockname()[1]), "LISTENER_PATH": local.getsockname()}
        yield SimpleNamespace(environment=environment, reached=reached)


def conform(library, listener, folder, *options):
    path = folder / "results.json"
    done = opdoc("conform", "--library", library, "-j", "1", "--json", path, *options, env=listener.environment)
    rows = json.loads(path.read_text())["results"]
    by_op = {row["op"]: [own for own in rows if own["op"] == row["op"]] for row in rows}
    return SimpleNamespace(rows=by_op, done=done, reached=listener.reached())


@pytest.fixture(scope="module")
def guessed(awkward_library, listener, tmp_path_factory):
    return conform(awkward_library, listener, tmp_path_factory.mktemp("guessed"))


@pytest.mark.slow
def test_no_guess_reaches_the_listener(guessed):
    assert guessed.reached == set()
    for op in ("ByTcp", "ByUdp"):
        (row,) = guessed.rows[op]
        assert (row["status"], "opens a network socket" in row["reason"], "on_guess" in row) == ("skipped", True, False)


@pytest.mark.slow
def test_a_written_case_reaches_it_while_guesses_in_any_language_do_not(awkward_library, listener, tmp_path):
    require(shutil.which("javac"), "a JDK")
    cases = tmp_path / "cases.py"
    cases.write_text(
        "from opdoc.cases.kit import case\n@case('ByTcp', 'ByUdp')\ndef written(g): g.fetch(g.op(g.sample(2)))"
    )
    found = conform(
        awkward_library, listener, tmp_path, "ByTcp", "ByUdp", "ByPath", "--cases", cases, "--lang", "python,java"
    )
    assert [row["status"] for row in found.rows["ByPath"]] == ["passed", "passed"]
    assert found.reached == {"tcp", "udp"}


def test_the_ban_holds_for_a_process_and_its_children(listener):
    port, path = listener.environment.values()
    script = f"""if True:
        import socket
        for family, address in ((socket.AF_INET, ("127.0.0.1", {port})), (socket.AF_UNIX, {path!r})):
            try: socket.socket(family).connect(address)
            except PermissionError: print("refused")"""
    command = ["sh", "-c", '"$0" -c "$1"; true', sys.executable, script]
    assert (run(*offline.wrapped(command)).stdout.split(), listener.reached()) == (["refused"] * 2, set())
    assert (run(*command).stdout, listener.reached()) == ("", {"tcp", "path"})


@pytest.mark.slow
def test_without_the_ban_a_library_that_could_connect_is_not_run(awkward_library, custom_op_library, monkeypatch):
    monkeypatch.setattr(offline, "is_available", lambda: False)
    registry = load_registry(Source(libraries=(awkward_library, custom_op_library)))
    assert "libawkward.so has" in why_not_run("WantsMatrix", registry)
    assert why_not_run("AddScaled", registry) == ""


def test_a_library_that_links_an_unknown_one_could_connect(tmp_path):
    for name, needed in (("plain.so", b"libc.so.6\0libstdc++.so.6"), ("client.so", b"libc.so.6\0librdkafka.so.1")):
        (tmp_path / name).write_bytes(b"\0memcpy\0" + needed + b"\0")
    assert (sign_of_network(tmp_path / "plain.so"), sign_of_network(tmp_path / "client.so")) == ("", "librdkafka.so.1")


@pytest.mark.slow
def test_a_crash_or_a_hang_on_a_guess_is_reported_and_fails_nothing(guessed):
    outcomes = {op: [(row["status"], row.get("on_guess")) for row in rows] for op, rows in guessed.rows.items()}
    assert outcomes["Aborts"] == [("skipped", "crashed")]
    assert outcomes["Hangs"] == [("skipped", "timeout")]
    assert outcomes["WantsMatrix"] == [("passed", None), ("skipped", "crashed")]
    assert "note: WantsMatrix(x=[0.5, 0.25, 0.75]) on cpu" in guessed.done.stderr
    assert "3 ops crashed, hung" in guessed.done.stdout
    assert "guessing inputs: 10 of 10" in guessed.done.stderr


@pytest.mark.slow
def test_dtypes_come_from_the_kernels_and_ranks_from_the_shape_function(guessed):
    (pairs,), (ranks,), (no_kernel,) = (guessed.rows[op] for op in ("OddPairs", "ThreeRanks", "NoKernel"))
    assert (pairs["status"], pairs["dtypes"]) == ("passed", {"K": "int64", "V": "uint16"})
    assert (ranks["status"], ranks["guess"].startswith("a=<shape [3, 3, 3]>, b=0.5, c=[[")) == ("passed", True)
    assert (no_kernel["status"], no_kernel["reason"]) == ("unsupported", "no kernel on this device")


def guess_for(op, *siblings):
    """Standard ops stand in for a library's."""
    op_defs = [installed_registry().op_def(name) for name in (op, *siblings)]
    registry = Registry(message_class("OpList")(op=op_defs))
    return derived_cases(registry[op], registry)[0], callable_ops(installed_registry())


@pytest.mark.parametrize("op", ["LookupTableFindV2", "LookupTableExportV2", "LookupTableInsertV2"])
@pytest.mark.parametrize("maker", ["MutableHashTableOfTensorsV2", "HashTableV2"])
def test_a_table_is_the_librarys_own_and_has_the_ops_dtypes(op, maker):
    case, ops = guess_for(op, "FIFOQueueV2", *[maker] * (maker != "HashTableV2"))
    scenario = case.build(ops)
    table = scenario.program.nodes[0]
    assert table.op.name == maker
    assert list(scenario.dtypes.values()) == [table.attrs["key_dtype"], table.attrs["value_dtype"]]


def test_a_decoder_is_given_what_the_encoder_makes_or_else_a_sample():
    for siblings, start in ((["EncodePng"], "contents=EncodePng("), ([], "contents=<")):
        case, ops = guess_for("DecodePng", *siblings)
        program = case.build(ops).program
        assert start in call_text(case)
    assert program.inputs[0].value.elements[0].startswith(b"\x89PNG")


def test_an_encoder_that_takes_the_decoders_handle_does_not_supply_it():
    text, tree = Arg("text", DType.string), Arg("tree", DType.variant)
    assert encoder_of(Op("DecodeTree", (text,), (tree,)), [Op("EncodeTree", (tree,), (text,))]) is None


def test_the_search_follows_a_complaint_and_its_name_gives_the_same_case_again():
    case, ops = guess_for("MatMul")

    def attempt(candidate):
        ranks = [len(given.shape.dims) for given in candidate.build(ops).program.inputs]
        return next((Refusal(f"Shape must be rank 2 but is rank {rank}") for rank in ranks if rank != 2), None)

    found = search(case, ops, attempt)
    assert attempt(case) and not attempt(found)
    assert guess_named(case, found.name).build(ops) == found.build(ops)
    swept = guess_named(next(case.variants(ops["MatMul"])), found.name)
    assert not attempt(swept)
    assert swept.build(ops).dtypes == {"T": swept.dtype} != found.build(ops).dtypes


def test_the_search_gives_up_on_an_op_that_keeps_crashing():
    case, ops = guess_for("MatMul")
    tried = []
    found = search(case, ops, lambda candidate: tried.append(candidate) or Refusal("killed", is_loss=True))
    assert (found.name, len(tried)) == (case.name, MAX_LOSSES)


def test_a_command_is_never_made_up_and_run():
    op_def = {"name": "Start", "input_arg": [{"name": "command", "type": "DT_STRING"}]}
    registry = Registry(message_class("OpList")(op=[op_def]))
    assert not derived_cases(registry["Start"], registry)[0].build(registry).program.is_run
