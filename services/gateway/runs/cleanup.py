"""Ends the replies of what was deleted, on every replica, and removes their text from Redis."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from typing import TypeVar

from redis.exceptions import RedisError

from threadkeep.gateway.bus import RETRY_SECONDS
from threadkeep.gateway.context import Gateway
from threadkeep.gateway.runs.keys import ReplyKey, deleted_topic

Target = TypeVar("Target")


async def forget_runs(gateway: Gateway, conversation_id: str) -> bool:
    """False if Redis is away, and so may still hold some. After True, no run can add any."""
    gateway.bus.publish(deleted_topic(conversation_id))
    return await _try_to(gateway, gateway.runs.store.forget, conversation_id)


async def forget_replies(
    gateway: Gateway, conversation_id: str, message_ids: Collection[str]
) -> None:
    """Remove the streams of deleted messages, now or else as soon as Redis is back."""
    replies = [ReplyKey(conversation_id, message_id) for message_id in message_ids]
    if replies and not await _try_to(gateway, gateway.runs.store.drop_streams, replies):
        gateway.tasks.spawn(_drop_when_back(gateway, replies))


async def _drop_when_back(gateway: Gateway, replies: list[ReplyKey]) -> None:
    store = gateway.runs.store
    # By then they have expired.
    with suppress(TimeoutError):
        async with asyncio.timeout(store.stream_seconds):
            while not await _try_to(gateway, store.drop_streams, replies):  # noqa: ASYNC110
                await asyncio.sleep(RETRY_SECONDS)


async def _try_to(
    gateway: Gateway, remove: Callable[[Target], Awaitable[None]], target: Target
) -> bool:
    if not gateway.bus.connected:
        return False
    try:
        await remove(target)
    except RedisError:
        return False
    return True
