import pytest

from opdoc.conformance.faults import KnownFaults
from opdoc.conformance.results import Result
from opdoc.errors import OpdocError

ENTRY = 'tensorflow = "2.22.1"\n[[fault]]\nwhy = "Planted."\ndevice = "cpu"\n'


def faults(tmp_path, text):
    (tmp_path / "faults.toml").write_bytes(text.encode())
    return KnownFaults("2.22.1", [tmp_path / "faults.toml"])


def test_a_list_saved_on_windows_reads_alike(tmp_path):
    text = f'# Ours.\n\n{ENTRY}ops = "Mine"\nkind = "crash"\nwhen = """\nempty\n| eager"""\n'
    fault = faults(tmp_path, "\ufeff" + text.replace("\n", "\r\n")).of_generated("Mine")[-1]
    assert (fault.why, fault.kind) == ("Planted.", "crash")
    assert fault.when.holds({"empty": False, "eager": True}.__getitem__)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("", "needs `case` for written cases, or `ops`"),
        ('ops = "Mine"', "needs kind"),
        ('case = "Mine/a"', "needs message"),
        ('ops = "Mine"\nkind = "odd"', "unknown kind 'odd'"),
        ('ops = "Mine"\nkind = "crash"\ndtypes = "half"', "unknown dtypes 'half'"),
        ('ops = "Mine"\nkind = "crash"\nwhen = "x >"', "no expression"),
        ('ops = []\nkind = "crash"', "needs text"),
        ('op = "Mine"', "unknown key 'op'"),
    ],
)
def test_a_mistake_is_refused_by_name(tmp_path, lines, message):
    with pytest.raises(OpdocError, match=f"fault 1 .*{message}"):
        faults(tmp_path, ENTRY + lines)


@pytest.mark.parametrize("expression", ["x.__class__", "__import__('os')", "open('f')", "(lambda: 1)()"])
def test_a_condition_reaches_only_the_listed_functions(tmp_path, expression):
    fault = faults(tmp_path, f'{ENTRY}ops = "Mine"\nkind = "crash"\nwhen = "{expression}"').of_generated("Mine")[-1]
    with pytest.raises(Exception, match="cannot be worked out"):
        fault.when.holds({"x": 1}.__getitem__)


@pytest.mark.parametrize("status", ["passed", "crashed"])
def test_a_fault_that_comes_and_goes_is_never_a_pass(tmp_path, status):
    listed = faults(tmp_path, f'{ENTRY}case = "Mine/a"\nkind = "comes and goes"')
    row = listed.apply(Result("Mine", "a", "cpu", "python", status, "reference" if status == "passed" else ""))
    assert (row.status, row.kind, row.evidence) == ("known-fault", "comes and goes", "")
