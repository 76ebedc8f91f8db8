"""Each way in which the probe can end is blamed on its own cause. A small package stands in for TensorFlow."""

import sys

import pytest

from opdoc.errors import OpdocError
from opdoc.registry import probing

GREETING = "I0000 00:00:1.5 7 port.cc:153] oneDNN custom operations are on."


@pytest.fixture
def ask(tmp_path, monkeypatch):
    def ask(on_import):
        (tmp_path / "tensorflow/python/client").mkdir(parents=True)
        (tmp_path / "tensorflow/python/client/pywrap_tf_session.py").touch()
        (tmp_path / "tensorflow/__init__.py").write_text(
            f"import os, signal, subprocess, sys, time\nprint({GREETING!r}, file=sys.stderr)\n{on_import}\n"
            "class version: VERSION, GRAPH_DEF_VERSION = '9.9', 99"
        )
        return probing.run_probe(tmp_path / "tensorflow", None, "versions", ())

    return ask


ENDINGS = {
    "time.sleep(60)": "did not finish loading in 1.5 seconds. Try again",
    "signal.raise_signal(signal.SIGKILL)": "killed while loading, as happens when memory runs out. Free some",
    "signal.raise_signal(signal.SIGTERM)": "stopped from outside while loading (Terminated). Try again",
    "signal.raise_signal(signal.SIGILL)": "instructions that this processor lacks",
    "signal.raise_signal(signal.SIGSEGV)": "it crashed while loading (Segmentation fault). Reinstall",
    "print('F0000 1 a.cc:1] Check failed', file=sys.stderr); os.abort()": "(Aborted): Check failed. Reinstall",
    "sys.exit(0)": "it ended the process while loading (exit status 0). Reinstall",
    "os._exit(1)": "it ended the process while loading (exit status 1). Reinstall",
    "raise MemoryError": "not enough memory to load it (MemoryError). Free some",
    "raise ImportError('a.so: failed to map segment from shared object')": "not enough memory",
    "import absent": "No module named 'absent'. Reinstall",
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_ending_is_named(ask, monkeypatch, ending):
    if sys.platform != "linux" and ("signal" in ending or "abort" in ending):
        pytest.skip("needs Linux's signals")
    if "sleep" in ending:
        monkeypatch.setattr(probing, "TIMEOUT", 1.5)
    with pytest.raises(OpdocError) as raised:
        ask(ending)
    assert ENDINGS[ending] in str(raised.value)
    assert "oneDNN" not in str(raised.value)
    assert ("Reinstall" in str(raised.value)) == ("Reinstall" in ENDINGS[ending])


def test_what_python_prints_as_it_starts_is_not_the_answer(ask, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("print('Welcome', flush=True)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert ask("") == [b"9.9", b"99"]


@pytest.mark.linux
def test_a_process_that_outlives_the_probe_is_not_waited_for(ask, tmp_path):
    waiting = f"for _ in $(seq 100); do [ -e {tmp_path}/answered ] && exit; sleep 0.1; done; touch {tmp_path}/waited"
    assert ask(f"subprocess.Popen(['sh', '-c', {waiting!r}])") == [b"9.9", b"99"]
    (tmp_path / "answered").touch()
    assert not (tmp_path / "waited").exists()
