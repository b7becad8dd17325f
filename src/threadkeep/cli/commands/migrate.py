import asyncio

import click

from threadkeep.common.connection_urls import explaining_database_errors
from threadkeep.common.migrations import migrate
from threadkeep.common.names import BACKENDS
from threadkeep.common.settings import DatabaseSettings


@click.command()
@click.argument("name", type=click.Choice(BACKENDS))
def command(name: str) -> None:
    """Apply one service's migrations to THREADKEEP_DATABASE_URL."""
    url = DatabaseSettings.load().database_url.get_secret_value()
    with explaining_database_errors(url):
        applied = asyncio.run(migrate(name, url))
    click.echo(f"Applied {', '.join(applied)}" if applied else "Nothing to apply")
