"""The JSON that History stores. Apart from stored.py, so that a worker need not load gRPC."""

from threadkeep.gateway.messages import Message


def stored_content(message: Message) -> bytes:
    """All but the members that History keeps in columns, because it may change them."""
    json = message.model_dump_json(exclude={"id", "parent_id", "origin"}, exclude_none=True)
    return json.encode()
