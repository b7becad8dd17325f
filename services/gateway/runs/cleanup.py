"""Ends a deleted conversation's replies on every replica, and removes their text from Redis."""

from redis.exceptions import RedisError

from threadkeep.gateway.context import Gateway
from threadkeep.gateway.runs.keys import deleted_topic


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
