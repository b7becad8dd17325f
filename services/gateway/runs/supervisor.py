"""The runs of this process: keeps their leases alive, and lets them finish at shutdown."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

import structlog
from pydantic import PositiveInt

from threadkeep.common.settings import Settings
from threadkeep.gateway.context import Gateway
from threadkeep.gateway.errors import ApiError
from threadkeep.gateway.memory.claims import LEASE_SECONDS, renew_claims
from threadkeep.gateway.runs.keys import ReplyKey
from threadkeep.gateway.runs.mirror import Mirror
from threadkeep.gateway.runs.run import Run, Work
from threadkeep.gateway.runs.store import ReplyStore

RENEW_SECONDS = LEASE_SECONDS / 4
SHORTEST_TICK_SECONDS = 0.04
MOST_TICKS_PER_SECOND = 3000

log = structlog.get_logger()


class RunSettings(Settings):
    # How long Redis keeps a reply's stream after its last event.
    reply_stream_seconds: PositiveInt = 900


class Supervisor:
    def __init__(self, gateway: Gateway, settings: RunSettings) -> None:
        self.store = ReplyStore(gateway.redis, settings.reply_stream_seconds)
        self.mirror = Mirror(self.store, gateway.bus)
        self._gateway = gateway
        self._runs: dict[ReplyKey, Run] = {}
        self._tasks: dict[asyncio.Task[None], Run] = {}

    def find(self, reply: ReplyKey) -> Run | None:
        return self._runs.get(reply)

    def tick_seconds(self) -> float:
        """With many runs, text goes out in larger pieces, which leaves time to serve new sends."""
        return max(SHORTEST_TICK_SECONDS, len(self._runs) / MOST_TICKS_PER_SECOND)

    def start(self, run: Run, work: Work, held: ExitStack) -> None:
        """The run goes on whatever becomes of the request that started it."""
        task = self._gateway.tasks.spawn(run.perform(work, held))
        task.add_done_callback(self._remove)
        self._runs[run.key] = self._tasks[task] = run

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._gateway.tasks.spawn(self.mirror.run())
        self._gateway.tasks.spawn(self._renew_leases())
        yield
        await self._drain()

    def _remove(self, task: asyncio.Task[None]) -> None:
        run = self._tasks.pop(task)
        # A decision may already have started the next leg of the same reply.
        if self._runs.get(run.key) is run:
            del self._runs[run.key]

    async def _renew_leases(self) -> None:
        while True:
            await asyncio.sleep(RENEW_SECONDS)
            runs = {run.lease.holder_id: run for run in self._runs.values() if not run.log.closed}
            if not runs:
                continue
            try:
                verdicts = await renew_claims(self._gateway, (run.lease for run in runs.values()))
            except ApiError as error:
                log.warning("leases not renewed", code=error.code)
                continue
            for holder_id, reason in verdicts.items():
                runs[holder_id].interrupt(reason)

    async def _drain(self) -> None:
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=self._gateway.settings.shutdown_grace_seconds)
        for run in self._tasks.values():
            run.interrupt("lost")
        await asyncio.gather(*self._tasks, return_exceptions=True)
