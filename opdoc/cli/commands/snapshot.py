from pathlib import Path

import click

from opdoc.cli.options import output_option, registry_options
from opdoc.errors import OpdocError
from opdoc.output import write_file
from opdoc.registry import Registry
from opdoc.registry.kernels import kernels_for
from opdoc.registry.op_lists import is_snapshot_file, snapshot_bytes


@click.command(
    epilog="\b\nExamples:\n  opdoc snapshot -o ops.binpb\n  opdoc snapshot --library my_ops.so -o my_ops-1.0.pbtxt"
)
@output_option("FILE", "Text if it ends in .pbtxt, otherwise binary; compressed if .gz follows.")
@click.option("--structure-only", is_flag=True, help="Leave out the prose.")
@click.option("--kernels", is_flag=True, help="Add kernels and internal ops, for `check`. --library implies it.")
@registry_options
def command(registry: Registry, output: Path, structure_only: bool, kernels: bool) -> None:
    """Save the registry as an OpList, for --ops, `diff` and `check`."""
    if kernels and not registry.is_installed:
        raise OpdocError("--kernels reads the installed TensorFlow, so it cannot go with --ops. Drop one.")
    kernels = kernels or bool(registry.libraries)
    data = snapshot_bytes(
        registry, output.name, prose=not structure_only, kernels=kernels_for(registry) if kernels else None
    )
    write_file(output, data, is_snapshot_file)
    click.echo(f"{len(registry):,} ops in {output}", err=True)
