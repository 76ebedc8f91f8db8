import json
import sys
from pathlib import Path

import click

from opdoc.cli.options import PATH
from opdoc.model.devices import DEVICES
from opdoc.registry.sources import INSTALLED
from opdoc.text.facts import printable
from opdoc.versions.check import check_model
from opdoc.versions.check_report import report_json, report_lines
from opdoc.versions.models import read_model
from opdoc.versions.targets import find_target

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
@click.option("--library", type=PATH, multiple=True, metavar="FILE", help="A library of custom ops, or its snapshot.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(model: Path, against: str, device: str | None, library: tuple[Path, ...], as_json: bool) -> None:
    """Say whether a model loads in another TensorFlow, and means the same.

    MODEL is a SavedModel, a folder of its numbered versions, or a GraphDef, binary or text. It is never run.
    The status is 1 if anything fails, changes or cannot be judged.
    """
    target = find_target(against, device, library)
    check = check_model(read_model(model), target)
    click.echo(json.dumps(report_json(check), indent=1) if as_json else "\n".join(map(printable, report_lines(check))))
    sys.exit(int(check.outcome != "same"))
