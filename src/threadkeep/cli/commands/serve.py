import importlib

import click


@click.command()
@click.argument("name", type=click.Choice(["gateway", "registry", "threadstate", "history"]))
def command(name: str) -> None:
    """Run one service, configured by the environment."""
    importlib.import_module(f"threadkeep.{name}.serve").main()
