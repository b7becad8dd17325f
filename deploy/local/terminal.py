"""What the launcher says while it works. Standard output is kept for results."""

import click


def say(message: str) -> None:
    click.echo(message, err=True)
