"""Sends a hint. It carries no content, and losing one only delays."""

import msgspec

from threadkeep.gateway.context import Gateway


def hint_topic(owner_id: str) -> str:
    return f"hints:{owner_id}"


def publish_hint(
    gateway: Gateway, owner_id: str, conversation_id: str | None, cursor: int | None = None
) -> None:
    """No conversation means that the list changed. A page that has `cursor` need not sync."""
    hint = {"conversationId": conversation_id, **({"cursor": cursor} if cursor else {})}
    gateway.bus.publish(hint_topic(owner_id), msgspec.json.encode(hint).decode())
