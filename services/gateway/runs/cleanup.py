"""Ends the replies of what was deleted, on every replica, and removes their text from Redis."""

from collections.abc import Collection
from contextlib import suppress

from redis.exceptions import RedisError

from threadkeep.gateway.context import Gateway
from threadkeep.gateway.runs.keys import ReplyKey, deleted_topic


async def forget_runs(gateway: Gateway, conversation_id: str) -> bool:
    """False if Redis is away, and so may still hold some. After True, no run can add any."""
    gateway.bus.publish(deleted_topic(conversation_id))
    if not gateway.bus.connected:
        return False
    try:
        await gateway.runs.store.forget(conversation_id)
    except RedisError:
        return False
    return True


async def forget_replies(
    gateway: Gateway, conversation_id: str, message_ids: Collection[str]
) -> None:
    """Remove the streams of deleted messages. While Redis is away, they are left to expire."""
    if message_ids and gateway.bus.connected:
        with suppress(RedisError):
            await gateway.runs.store.drop_streams(
                ReplyKey(conversation_id, message_id) for message_id in message_ids
            )
