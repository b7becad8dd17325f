import json

import click

from threadkeep.cli.options import data_dir_option
from threadkeep.local.data_dir import DataDir


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@data_dir_option
def command(as_json: bool, data: DataDir) -> None:
    """Show the processes that `up` is running."""
    children = data.running_state().children
    if as_json:
        status = {name: {"pid": c.pid, "address": c.address} for name, c in children.items()}
        click.echo(json.dumps(status))
        return
    for name, child in children.items():
        click.echo(
            f"{name:<13}{child.address:<23}{f'pid {child.pid}' if child.pid else 'external'}"
        )
