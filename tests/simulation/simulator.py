"""Runs web/simulation against real services, and does to them what it asks."""

import asyncio
import json
import subprocess
from asyncio.subprocess import PIPE
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tests.support.history import back_up, history_database, restore
from threadkeep.local.address import free_address

WEB = Path(__file__).parents[2] / "web"
LONGEST_REPORT_BYTES = 1 << 26


@dataclass(frozen=True)
class Report:
    seed: int
    counts: dict
    failure: str | None = None
    trace: list | None = None

    def __str__(self):
        return "\n".join((*self.trace, f"Seed {self.seed} failed: {self.failure}"))


def build(folder):
    """Returns the bundled script."""
    options = ["--config", "simulation/vite.config.ts", "--outDir", folder, "--logLevel", "error"]
    subprocess.run(["npx", "vite", "build", *options], cwd=WEB, check=True)
    return Path(folder) / "simulator.mjs"


@contextmanager
def simulator(harness, script):
    """Yields a function from seeds to their reports. A seed can run once on these services."""
    model = free_address()
    env = {
        "THREADKEEP_MODEL_BASE_URL": f"http://{model}/v1",
        "THREADKEEP_MODEL_TITLES": "false",
        # A busy machine must not add outages that the seed did not choose.
        "THREADKEEP_RPC_TIMEOUT_SECONDS": "120",
    }
    with harness.stack(env=env) as stack:
        yield partial(_reports, stack, [script, stack.url, str(model.port)])


async def _reports(stack, arguments, seeds):
    node = await asyncio.create_subprocess_exec(
        "node", *arguments, *map(str, seeds), stdin=PIPE, stdout=PIPE, limit=LONGEST_REPORT_BYTES
    )
    try:
        async with history_database(stack) as database:
            async for line in node.stdout:
                match json.loads(line):
                    case ["report", report]:
                        yield Report(**report)
                    case ["back_up", conversation_id]:
                        backup = await back_up(database, conversation_id)
                    case ["restore", conversation_id]:
                        await restore(database, conversation_id, backup)
                    case ["kill", service]:
                        stack.kill(service)
                    case ["start", service]:
                        stack.start(service)
                node.stdin.write(b"\n")
        assert await node.wait() == 0, "The simulator crashed"
    finally:
        if node.returncode is None:
            node.kill()
            await node.wait()
