"""One reply being written: from the model's first token to a stored turn, a pause or a failure."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from contextlib import ExitStack
from typing import Any

import structlog
from redis.exceptions import RedisError

from threadkeep.gateway.answering.answer import Finished, Paused
from threadkeep.gateway.bus import RECONNECTED
from threadkeep.gateway.context import Gateway
from threadkeep.gateway.conversations.deletion import erase
from threadkeep.gateway.conversations.moves import merged_topic
from threadkeep.gateway.errors import ApiError, ConversationDeleted, TooLarge
from threadkeep.gateway.memory.claims import Ending, Interruption, State, end_turn
from threadkeep.gateway.memory.turns import Turn, complete_turn
from threadkeep.gateway.messages import Message, Usage, stable_projection
from threadkeep.gateway.models.errors import ModelError
from threadkeep.gateway.runs import endings
from threadkeep.gateway.runs.events import Emit, Event, Heading, InterruptEvent, finish_event
from threadkeep.gateway.runs.keys import ReplyKey, deleted_topic
from threadkeep.gateway.runs.log import ReplyLog
from threadkeep.gateway.runs.mirror import Copy
from threadkeep.gateway.runs.store import Checkpoint
from threadkeep.gateway.sync.recording import record_message

Work = Callable[[Emit], Coroutine[Any, Any, Finished | Paused]]

# How long readers wait to hear of a failure while ThreadState is told of it first.
TELLING_SECONDS = 1
MAX_REPLY_MEGABYTES = 32

log = structlog.get_logger()


class _Interrupted(Exception):
    def __init__(self, reason: Interruption) -> None:
        self.reason = reason


class Run:
    def __init__(
        self, gateway: Gateway, turn: Turn, heading: Heading, earlier: Sequence[bytes] = ()
    ) -> None:
        self.lease = turn.lease
        self.key = ReplyKey(turn.lease.conversation_id, turn.lease.reply_id)
        runs = gateway.runs
        self.log = ReplyLog(lambda: runs.mirror.catch_up(self._copy), runs.tick_seconds, earlier)
        self._gateway = gateway
        self._turn = turn
        self._heading = heading
        self._copy = Copy(self.key, self.log.frames)
        self._answering: asyncio.Task[Finished | Paused] | None = None
        self._interruption: Interruption | None = None
        self._question: InterruptEvent | None = None

    def interrupt(self, reason: Interruption) -> None:
        """Cancels the model and the tools. A turn that is already being stored goes on."""
        if self._interruption is None:
            self._interruption = reason
            if self._answering:
                self._answering.cancel()

    async def perform(self, work: Work, held: ExitStack) -> None:
        """`held` is released before any reader hears of the end, and so may send again."""
        bus, mirror = self._gateway.bus, self._gateway.runs.mirror
        with (
            held,
            bus.subscribe(self.key.stop_topic, lambda _: self.interrupt("stopped")),
            bus.subscribe(
                deleted_topic(self.key.conversation_id), lambda _: self.interrupt("deleted")
            ),
            bus.subscribe(merged_topic(self.lease.owner_id), self._change_owner),
            bus.subscribe(RECONNECTED, lambda _: mirror.rewrite(self._copy)),
        ):
            last = await self._last_event(work)
        self.log.append(last)
        self.log.close()
        if isinstance(last, InterruptEvent):
            # The stream now belongs to whichever replica takes the decision.
            mirror.abandon(self._copy)
        else:
            await mirror.next_batch()

    def _change_owner(self, owner_id: str) -> None:
        """After a link or sign-in. Every later call takes the owner from the lease."""
        self.lease.owner_id = owner_id

    async def _last_event(self, work: Work) -> Event:
        try:
            outcome = await self._answer(work)
            if isinstance(outcome, Paused):
                return await self._pause(outcome)
            return await self._store(outcome.usage)
        except _Interrupted as interrupted:
            if interrupted.reason == "stopped":
                await self._give_up("stopped")
                return endings.STOPPED
            message = endings.DELETED if interrupted.reason == "deleted" else endings.LOST
        except ConversationDeleted:
            self._gateway.tasks.spawn(
                erase(self._gateway, self.lease.owner_id, self.key.conversation_id)
            )
            message = endings.DELETED
        except ApiError as error:
            log.warning("reply failed", code=error.code, problem=error.message)
            message = error.message
        except Exception:
            log.exception("reply crashed")
            message = ApiError.default_message
        await self._give_up("failed", message)
        return endings.failure(message)

    async def _answer(self, work: Work) -> Finished | Paused:
        if self._interruption:
            raise _Interrupted(self._interruption)
        self._answering = asyncio.create_task(work(self._emit))
        try:
            return await self._answering
        except asyncio.CancelledError:
            if self._interruption:
                raise _Interrupted(self._interruption) from None
            raise

    def _emit(self, event: Event) -> None:
        if self.log.size > MAX_REPLY_MEGABYTES << 20:
            raise TooLarge(f"The reply grew past the limit of {MAX_REPLY_MEGABYTES} MB.")
        if isinstance(event, InterruptEvent) and "decision" not in event.data:
            # Nobody sees the question until any replica could take its answer.
            self._question = event
        else:
            self.log.append(event)

    async def _pause(self, paused: Paused) -> Event:
        assert self._question
        checkpoint = Checkpoint(self.log.frames_with(self._question), paused.state)
        try:
            await self._gateway.runs.store.save_pause(self.key, paused.interrupt_id, checkpoint)
        except RedisError:
            raise endings.ApprovalUnavailable from None
        state = await end_turn(
            self._gateway, self.lease, "paused", interrupt_id=paused.interrupt_id
        )
        _expect("paused", state)
        return self._question

    async def _store(self, usage: Usage) -> Event:
        reply = stable_projection(self._as_message(usage))
        if reply is None:
            raise ModelError("The model's reply was empty.")
        state = await complete_turn(self._gateway, self._turn, reply.text, reply.artifacts)
        _expect("completed", state)
        if self._heading.storage == "synced":
            await record_message(
                self._gateway, self.lease.owner_id, self.key.conversation_id, reply
            )
        return finish_event(usage)

    def _as_message(self, usage: Usage) -> Message:
        fields = {
            "id": self.key.reply_id,
            "parent_id": self._heading.parent_id,
            "role": "assistant",
            "parts": self.log.fold.parts,
            "artifacts": self.log.fold.artifacts,
            "created_at": self._heading.created_at,
            "model": self._heading.model,
            "usage": usage,
        }
        return Message.model_validate(fields)

    async def _give_up(self, ending: Ending, error: str = "") -> None:
        """If ThreadState never hears of it, the lease runs out to the same effect."""
        telling = self._gateway.tasks.spawn(
            end_turn(self._gateway, self.lease, ending, error=error)
        )
        await asyncio.wait([telling], timeout=TELLING_SECONDS)


def _expect(wanted: State, state: State | None) -> None:
    if state != wanted:
        raise _Interrupted("stopped" if state == "stopped" else "lost")
