"""Reads a reply that may be running here, running elsewhere, paused or long over.

Its events come from this process's memory or from Redis. Its fate comes from the claim in
ThreadState, so a reader is never left waiting by a dead gateway or by an empty Redis.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress

from redis.exceptions import RedisError

from threadkeep.gateway.context import Gateway
from threadkeep.gateway.errors import ApiError, ConversationDeleted
from threadkeep.gateway.memory.claims import Claim, find_claim
from threadkeep.gateway.runs import endings
from threadkeep.gateway.runs.events import Event, Start
from threadkeep.gateway.runs.frames import DONE, PING, PING_SECONDS, encode_stream, is_ending
from threadkeep.gateway.runs.keys import ReplyKey
from threadkeep.gateway.runs.mirror import BATCH_SECONDS
from threadkeep.gateway.runs.pauses import paused_frames
from threadkeep.gateway.runs.place import Place
from threadkeep.gateway.runs.replay import replay, stored_reply

POLL_SECONDS = 0.5
# Redis gets a reply's last events just after its claim has ended.
LAG_SECONDS = 4 * BATCH_SECONDS


class Follower:
    def __init__(self, gateway: Gateway, place: Place, claim: Claim, after: int = 0) -> None:
        self._gateway = gateway
        self._place = place
        self._claim = claim
        self._key = ReplyKey(place.conversation_id, claim.reply_id)
        self._position = after
        self._ended = False

    async def read(self, *, follow: bool = True) -> AsyncIterator[bytes]:
        """Closes without [DONE] if a service is away or the owner has changed, to be reopened."""
        try:
            async for data in self._read(follow):
                yield data
        except ConversationDeleted:
            yield self._end_with(endings.failure(endings.DELETED))
        except ApiError:
            return

    async def _read(self, follow: bool) -> AsyncIterator[bytes]:
        ping_at = time.monotonic() + PING_SECONDS
        while not (run := self._gateway.runs.find(self._key)):
            is_running = self._claim.state == "running"
            wait = (POLL_SECONDS if follow else 0) if is_running else LAG_SECONDS
            if streamed := await self._from_redis(wait):
                yield streamed
            if self._ended:
                return
            if streamed and follow:
                continue
            if not is_running and (rest := await self._from_claim()):
                yield rest
                return
            if is_running and not follow:
                return
            if time.monotonic() > ping_at:
                ping_at = time.monotonic() + PING_SECONDS
                yield PING
            await self._check_claim()
        async for data in run.log.read(self._position, follow=follow):
            yield data

    async def _check_claim(self) -> None:
        claim = await find_claim(self._gateway, self._place.owner_id, *self._key)
        if claim is None:
            raise ConversationDeleted(self._place.owner_id, self._place.conversation_id)
        self._claim = claim

    async def _stored_frames(self, after: int, wait_seconds: float = 0) -> list[bytes]:
        if self._gateway.bus.connected:
            with suppress(RedisError):
                return await self._gateway.runs.store.read(self._key, after, wait_seconds)
        return []

    async def _from_redis(self, wait_seconds: float) -> bytes:
        """The next frames. With none, it takes the whole wait, so that its caller cannot spin."""
        deadline = time.monotonic() + wait_seconds
        frames = await self._stored_frames(self._position, wait_seconds)
        if not frames:
            await asyncio.sleep(deadline - time.monotonic())
            return b""
        self._position += len(frames)
        self._ended = is_ending(frames[-1])
        return b"".join([*frames, DONE] if self._ended else frames)

    async def _from_claim(self) -> bytes | None:
        """The rest of a reply that is not running. None if the claim must be read again."""
        claim = self._claim
        if claim.state == "paused":
            frames = await paused_frames(self._gateway, self._place, claim)
            return b"".join([*frames[self._position :], DONE]) if frames else None
        if await self._has_read_the_ending():
            return DONE
        if claim.state == "stopped":
            return self._end_with(endings.STOPPED)
        if claim.state == "failed":
            return self._end_with(endings.failure(claim.error))
        if reply := await stored_reply(self._gateway, self._place, claim):
            return encode_stream(replay(reply, self._place.heading_of(claim)))
        await self._check_claim()
        return self._end_with(endings.failure(self._claim.error or endings.EXPIRED))

    async def _has_read_the_ending(self) -> bool:
        last_read = await self._stored_frames(self._position - 1) if self._position else []
        return bool(last_read) and is_ending(last_read[0])

    def _end_with(self, ending: Event) -> bytes:
        start = Start(self._key.reply_id, self._place.heading_of(self._claim))
        return encode_stream([ending] if self._position else [start, ending], self._position)
