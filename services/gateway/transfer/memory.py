"""Restores the parts of an export that go into prompts, and so need the owner's consent.

Each function returns why it left something out, if it did.
"""

from uuid import uuid4

from threadkeep.gateway.context import Gateway
from threadkeep.gateway.conversations.preferences import read_instructions, write_instructions
from threadkeep.gateway.errors import InvalidRequest, TooLarge
from threadkeep.gateway.memory.thread import Thread
from threadkeep.protos.threadstate.v1 import threadstate_pb2 as pb

NEEDS_CONSENT = "The model would read them. Ask to restore instructions and decisions too."


async def restore_instructions(
    gateway: Gateway, owner_id: str, text: str, *, consent: bool
) -> str | None:
    if present := await read_instructions(gateway, owner_id):
        return None if present == text else "You have your own, which were kept."
    if not consent:
        return NEEDS_CONSENT
    try:
        await write_instructions(gateway, owner_id, text)
    except InvalidRequest as refusal:
        return refusal.message
    return None


async def restore_pins(thread: Thread, texts: list[str], *, consent: bool) -> str | None:
    """They become the owner's own pins, which apply on every branch."""
    present = {pin.text for pin in (await thread.read(None, pb.Window())).branch.pins}
    missing = [text for text in dict.fromkeys(texts) if text not in present]
    if missing and not consent:
        return NEEDS_CONSENT
    problem = None
    for text in missing:
        request = pb.CreatePinRequest(
            owner_id=thread.owner_id,
            conversation_id=thread.conversation_id,
            pin_id=str(uuid4()),
            text=text,
        )
        try:
            await thread.gateway.threadstate.CreatePin(request)
        except InvalidRequest as refusal:
            problem = refusal.message
        except TooLarge as limit:
            return limit.message
    return problem
