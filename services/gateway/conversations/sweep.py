"""Finishes, in the background, work that spans services and was cut short."""

import asyncio

import structlog

from threadkeep.gateway.context import Gateway
from threadkeep.gateway.conversations.deletion import delete_marked, finish_deletions
from threadkeep.gateway.conversations.moves import finish_moves
from threadkeep.gateway.errors import ApiError

log = structlog.get_logger()


async def sweep_forever(gateway: Gateway) -> None:
    """Every replica sweeps. The steps are idempotent, so they need no leader."""
    while True:
        await asyncio.sleep(gateway.conversation_settings.sweep_seconds)
        for step in (finish_moves, finish_deletions, delete_marked):
            try:
                await step(gateway)
            except ApiError as error:
                log.info("sweep postponed", step=step.__name__, code=error.code)
            except Exception:
                log.exception("sweep failed", step=step.__name__)
