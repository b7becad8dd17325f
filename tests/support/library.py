"""An operator's set-up for tests: folders, the protocol's reference server, and a mail server."""

import json
import sys
import time
from pathlib import Path

import httpx

from tests.support.chat import PATIENCE_SECONDS

ROOT = Path(__file__).parents[2]
REFERENCE_SERVER = {
    "command": "node",
    "args": [
        str(ROOT / "web/node_modules/@modelcontextprotocol/server-everything/dist/index.js"),
        "stdio",
    ],
}

LAUNCH_PLAN = """\
# Autumn launch

Open the bakery's online shop by 1 November, with a budget of 4,800 euros.

- Mira photographs the twelve best sellers before the catalogue is built.
- Card payments must work before the first order; the bank needs two weeks.
- Deliveries start within 5 km of the shop.
"""


class Mailbox:
    """The mail server's folder: what it has sent, and how to start it."""

    def __init__(self, folder):
        self._sent = folder / "sent"
        self._sent.touch()
        self.arguments = [str(Path(__file__).with_name("mail_server.py")), str(folder)]
        self.server = {"command": sys.executable, "args": self.arguments}

    def count(self, address):
        return self._sent.read_text().split().count(address)

    def deliver(self, address):
        """Lets a `wait_for_mail` call return."""
        with self._sent.open("a") as sent:
            print(address, file=sent)


def operator_env(folder, mcp_servers, **config):
    """Writes a config file with one resource, `folder://docs/launch-plan.md`."""
    (folder / "docs").mkdir()
    (folder / "docs/launch-plan.md").write_text(LAUNCH_PLAN)
    path = folder / "threadkeep.json"
    path.write_text(json.dumps({"resourceFolders": ["docs"], "mcpServers": mcp_servers, **config}))
    return {"THREADKEEP_CONFIG": str(path)}


def wait_for_mcp_servers(stack, *names):
    """A gateway does not hold back its start for a slow server."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    for url in stack.gateway_urls:
        with httpx.Client(base_url=url, timeout=PATIENCE_SECONDS, trust_env=False) as http:
            http.get("/api/chat/conversations")
            while not {*names} <= _available(http.get("/api/library").json()):
                assert time.monotonic() < deadline, stack.logs("gateway")
                time.sleep(0.05)


def _available(catalogue):
    return {server["name"] for server in catalogue["mcpServers"] if server["isAvailable"]}
