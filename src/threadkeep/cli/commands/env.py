import shlex

import click

from threadkeep.cli.options import data_dir_option
from threadkeep.local.data_dir import DataDir


@click.command()
@data_dir_option
def command(data: DataDir) -> None:
    """Print the running addresses and token as shell exports."""
    for name, value in data.running_state().exports.items():
        click.echo(f"export {name}={shlex.quote(value)}")
