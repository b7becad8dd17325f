"""A deleted reply leaves no stream behind."""

import pytest
from redis.asyncio import Redis

from tests.support import sync
from tests.support.remains import redis_holds, unique_word
from tests.support.waiting import eventually
from threadkeep.gateway.runs.keys import ReplyKey


@pytest.mark.parametrize("storage", ["synced", "device"])
async def test_a_deleted_reply_cannot_be_replayed(stack, client, model, storage):
    chat, word = client.chat(storage), unique_word()
    reply = await chat.say(f"Go {model.script(word).marker}")

    async def is_all_in_redis():
        async with Redis.from_url(stack.redis_url) as redis:
            return '"finish"' in repr(await redis.xrange(ReplyKey(chat.id, reply.id).stream))

    await eventually(is_all_in_redis)
    assert await redis_holds(stack, word)

    await sync.Replica(client.http, chat.id).sync(sync.delete({"id": reply.id}))

    replayed = await (await chat.resume(reply.id)).to_end()
    assert (replayed.text, replayed.ending) == ("", "error")
    assert not await redis_holds(stack, word)
