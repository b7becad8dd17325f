"""Serves the scripted model, and prints its port."""

import asyncio
import socket
import sys

import click
import uvloop
from aiohttp import web

from threadkeep.testing.model.server import Server

BACKLOG = 4096


@click.command()
@click.option("--host", default="127.0.0.1")
@click.option("--port", default=0)
@click.option("--api-key", help="Refuse any other key.")
@click.option("--until-stdin-closes", is_flag=True, help="End with the parent, however it ends.")
def main(host: str, port: int, api_key: str | None, until_stdin_closes: bool) -> None:
    listener = socket.create_server((host, port), backlog=BACKLOG)
    click.echo(listener.getsockname()[1])
    uvloop.run(_serve(listener, api_key, until_stdin_closes))


async def _serve(listener: socket.socket, api_key: str | None, until_stdin_closes: bool) -> None:
    # Cancelling a handler when its client leaves is how a cancelled request gets recorded.
    runner = web.AppRunner(
        Server(api_key).application(), handler_cancellation=True, access_log=None
    )
    await runner.setup()
    await web.SockSite(runner, listener, backlog=BACKLOG).start()
    await (asyncio.to_thread(sys.stdin.read) if until_stdin_closes else asyncio.Future())


main()
