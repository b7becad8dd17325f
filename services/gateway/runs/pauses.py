"""Replies that wait for the user's decision, which any replica can take."""

from contextlib import ExitStack, suppress
from functools import partial

from redis.exceptions import RedisError

from threadkeep.gateway.answering.answer import resume
from threadkeep.gateway.answering.reply import Decision
from threadkeep.gateway.context import Gateway
from threadkeep.gateway.errors import Conflict
from threadkeep.gateway.memory.claims import Claim, end_turn, find_claim, take_pause
from threadkeep.gateway.memory.turns import Turn, budget_for
from threadkeep.gateway.runs import endings
from threadkeep.gateway.runs.frames import split_frames
from threadkeep.gateway.runs.keys import ReplyKey
from threadkeep.gateway.runs.place import Place
from threadkeep.gateway.runs.run import Run
from threadkeep.gateway.runs.schemas import DecisionRequest
from threadkeep.gateway.runs.store import Checkpoint


class NotWaiting(Conflict):
    default_message = "The reply is not waiting for this decision."


async def decide(gateway: Gateway, place: Place, request: DecisionRequest) -> None:
    """Carry the reply on. ThreadState lets one decision through, so a tool runs at most once."""
    key = ReplyKey(place.conversation_id, request.reply_id)
    claim = await find_claim(gateway, place.owner_id, *key)
    if claim is None or claim.interrupt_id != request.interrupt_id:
        raise NotWaiting
    checkpoint = await _checkpoint(gateway, place, claim)
    if checkpoint is None:
        raise NotWaiting
    model = await gateway.models.resolve(claim.model_id)
    decision = Decision(request.approved, request.note)
    with ExitStack() as held:
        held.enter_context(gateway.limits.runs.hold(place.owner_id))
        lease = await take_pause(gateway, place.owner_id, *key, request.interrupt_id)
        if lease is None:
            raise NotWaiting
        turn = Turn(lease, model, budget_for(model), branch=None)
        work = partial(resume, gateway, turn, checkpoint.state, decision)
        run = Run(gateway, turn, place.heading_of(claim), split_frames(checkpoint.frames))
        gateway.runs.start(run, work, held.pop_all())
    with suppress(RedisError):
        await gateway.runs.store.drop_pause(key, request.interrupt_id)


async def paused_frames(gateway: Gateway, place: Place, claim: Claim) -> list[bytes] | None:
    """The reply up to its question, or None if it is no longer paused."""
    checkpoint = await _checkpoint(gateway, place, claim)
    return split_frames(checkpoint.frames) if checkpoint else None


async def _checkpoint(gateway: Gateway, place: Place, claim: Claim) -> Checkpoint | None:
    assert claim.interrupt_id
    key = ReplyKey(place.conversation_id, claim.reply_id)
    try:
        checkpoint = await gateway.runs.store.load_pause(key, claim.interrupt_id)
    except RedisError:
        raise endings.ApprovalUnavailable from None
    # With no checkpoint, either it was decided just now, or Redis lost it and it never can be.
    if not checkpoint and (
        lease := await take_pause(gateway, place.owner_id, *key, claim.interrupt_id)
    ):
        await end_turn(gateway, lease, "failed", error=endings.EXPIRED)
    return checkpoint
