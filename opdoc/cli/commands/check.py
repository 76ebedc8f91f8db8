import json
import sys
from pathlib import Path

import click

from opdoc.cli.options import PATH
from opdoc.model.devices import DEVICES
from opdoc.registry import Registry
from opdoc.registry.kernels import Kernels, installed_kernels, kernels_for, recorded_kernels, tpu_kernels
from opdoc.registry.libraries import library_registry
from opdoc.registry.sources import INSTALLED, named_registry, title_of
from opdoc.text.facts import printable
from opdoc.versions.check import Checker, Target
from opdoc.versions.check_report import CheckReport
from opdoc.versions.models import read_model

_DEVICES = [name for name, device in DEVICES.items() if not device.only_lowers]
_EXAMPLES = """\b
Examples:
  opdoc check my_model --against 2.15
  opdoc check frozen.pb --device tpu
  opdoc check my_model --against 2.18 --library my_ops.so --json"""


@click.command(epilog=_EXAMPLES)
@click.argument("model", type=PATH)
@click.option("--against", default=INSTALLED, show_default=True, metavar="VERSION|FILE", help="Where it is to run.")
@click.option("--device", type=click.Choice(_DEVICES), help="List ops and dtypes with no kernel there.")
@click.option("--library", type=PATH, multiple=True, metavar="LIB.so", help="Custom ops that will be loaded there.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(model: Path, against: str, device: str | None, library: tuple[Path, ...], as_json: bool) -> None:
    """Say whether a model loads in another TensorFlow, and means the same.

    MODEL is a SavedModel or a GraphDef, binary or text. It is read, and never run.
    """
    registry = named_registry(against)
    custom = library_registry(library) if library else None
    checker = Checker(read_model(model), custom)
    kernels, kernels_from = _kernels(registry, device)
    custom_kernels = kernels_for(custom) if custom and device else None
    findings = checker.findings(Target(registry, kernels, device, custom_kernels))
    title = title_of(against, registry)
    report = CheckReport(
        str(model), checker.graphs, title, device, kernels_from, findings, checker.releases_that_run_it()
    )
    click.echo(json.dumps(report.as_json(), indent=1) if as_json else "\n".join(map(printable, report.lines())))
    sys.exit(int(report.outcome != "same"))


def _kernels(registry: Registry, device: str | None) -> tuple[Kernels | None, str]:
    """The kernels to hold the model against, and whose they are if they are not the registry's own."""
    if device and DEVICES[device].uses_tpu_build:
        return tpu_kernels(), "tensorflow-tpu 2.20"
    own = installed_kernels() if registry.is_installed else recorded_kernels(registry)
    if own or not device:
        return own, ""
    return installed_kernels(), "the installed TensorFlow"
