import importlib

import click

from threadkeep.common.names import SERVICES


@click.command()
@click.argument("name", type=click.Choice(SERVICES))
def command(name: str) -> None:
    """Run one service, configured by the environment."""
    importlib.import_module(f"threadkeep.{name}.serve").main()
