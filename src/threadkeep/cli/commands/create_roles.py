import asyncio
import json
import os
import secrets
import time

import asyncpg
import click

from threadkeep.common.connection_urls import explaining_database_errors
from threadkeep.common.names import BACKENDS
from threadkeep.common.roles import create_roles, services_with_roles


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(BACKENDS))
@click.option(
    "--admin-url",
    envvar="THREADKEEP_ADMIN_DATABASE_URL",
    show_envvar=True,
    required=True,
    help="The database, as a user who owns it and may create roles.",
)
@click.option("--rotate", is_flag=True, help="Give new passwords to roles that exist.")
@click.option(
    "--output",
    type=click.Choice(["urls", "secrets", "none"]),
    default="urls",
    show_default=True,
    help="`secrets` prints Kubernetes Secrets for the chart.",
)
@click.option("--prefix", default="threadkeep", show_default=True, help="The chart's namePrefix.")
@click.option("--wait", default=0, metavar="SECONDS", help="Wait for PostgreSQL to start.")
def command(
    names: tuple[str, ...], admin_url: str, rotate: bool, output: str, prefix: str, wait: int
) -> None:
    """Create a database role and schema for each service.

    A password is THREADKEEP_<NAME>_PASSWORD if that is set, and is generated otherwise.
    """
    given = {
        name: os.environ.get(f"THREADKEEP_{name.upper()}_PASSWORD") for name in names or BACKENDS
    }
    generated = {name: secrets.token_hex(24) for name, password in given.items() if not password}
    if generated and output == "none":
        raise click.UsageError("With --output none, a generated password would be lost.")
    with explaining_database_errors(admin_url):
        taken = _existing_roles(admin_url, list(generated), wait)
        if taken and not rotate:
            raise click.ClickException(
                f"Roles exist for {', '.join(taken)}, and a new password would lock out whatever "
                "uses them. Pass --rotate to go ahead."
            )
        passwords = {name: password or generated[name] for name, password in given.items()}
        urls = asyncio.run(create_roles(admin_url, passwords))

    if output == "secrets":
        items = [_secret(f"{prefix}-{name}-database", url) for name, url in urls.items()]
        click.echo(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}, indent=2))
    elif output == "urls":
        for name, url in urls.items():
            click.echo(f"{name} {url}")


def _existing_roles(admin_url: str, services: list[str], wait_seconds: int) -> list[str]:
    deadline = time.monotonic() + wait_seconds
    while True:
        try:
            return asyncio.run(services_with_roles(admin_url, services))
        except (OSError, asyncpg.CannotConnectNowError):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)


def _secret(name: str, url: str) -> dict[str, object]:
    metadata = {"name": name}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"url": url}}
