import click

from opdoc.registry.installed import installed_tensorflow


@click.command(epilog='\b\nExample:\n  export TENSORFLOW_LIBRARY="$(opdoc library-path)"')
def command() -> None:
    """Print the native library that .NET and Java programs load."""
    click.echo(installed_tensorflow().library)
