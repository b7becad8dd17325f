"""An MCP server whose effects a test can count and hold back: `mail_server.py FOLDER [PORT]`."""

import asyncio
import os
import sys
from pathlib import Path

from mcp.server.mcpserver import MCPServer

folder = Path(sys.argv[1])
server = MCPServer("mail", log_level="WARNING")


@server.tool(structured_output=False)
def send_mail(to: str) -> str:
    """Send a mail."""
    with (folder / "sent").open("a") as sent:
        print(to, file=sent)
    return f"Delivered to {to}."


@server.tool(structured_output=False)
async def wait_for_mail(to: str) -> str:
    """Wait until a mail to this address has been sent."""
    while to not in (folder / "sent").read_text().split():
        await asyncio.sleep(0.02)
    return f"Arrived for {to}."


@server.tool(structured_output=False)
def read_archive(lines: int) -> str:
    """Read old mail."""
    return "\n".join(f"old mail {number}" for number in range(lines))


@server.tool()
def process_id() -> int:
    """Tell which process serves."""
    return os.getpid()


if len(sys.argv) > 2:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[2]))
else:
    server.run()
