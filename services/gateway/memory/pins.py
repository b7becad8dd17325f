"""Decisions that the model pins while it answers."""

from uuid import uuid4

from threadkeep.gateway.context import Gateway
from threadkeep.gateway.errors import InvalidRequest
from threadkeep.protos.threadstate.v1 import threadstate_pb2 as pb

PIN_CHARACTERS = 300


async def pin_decision(gateway: Gateway, lease: pb.Lease, text: str) -> None:
    """The pin applies beneath the reply, once that is stored."""
    if not 0 < len(text.strip()) <= PIN_CHARACTERS:
        raise InvalidRequest(f"A pinned decision has 1 to {PIN_CHARACTERS} characters.")
    await gateway.threadstate.CreatePin(
        pb.CreatePinRequest(
            owner_id=lease.owner_id,
            conversation_id=lease.conversation_id,
            pin_id=str(uuid4()),
            text=text.strip(),
            reply_id=lease.reply_id,
        )
    )
