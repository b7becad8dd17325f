"""Each step of a deletion fails in turn, and in the end no text is left anywhere."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from tests.support.chat import new_id
from tests.support.owners import LIST, create, error_of, listed_ids, wait_until_reported_deleted
from tests.support.remains import (
    database,
    places_holding,
    redis_holds,
    schemas_holding,
    unique_word,
    wait_until_erased,
)
from tests.support.threadstate import settings_for
from tests.support.waiting import eventually
from threadkeep.client import Client
from threadkeep.protos.registry.v1 import registry_pb2
from threadkeep.testing.model import Gate, Reply

EVERYWHERE = {"registry", "threadstate", "history", "redis"}
NOT_FOUND = (404, "CONVERSATION_NOT_FOUND")


@pytest.fixture
def word():
    return unique_word()


@pytest.fixture
async def chat(stack, client, model, word):
    """A chat with the word in every store, and a reply that is still streaming."""
    chat = client.chat()
    await chat.say(word)
    await client.http.patch(f"{LIST}/{chat.id}", json={"title": word})
    chat.script = model.script(Reply([word, Gate(), word]))
    chat.reply = await chat.start(chat.script.marker)
    await chat.reply.until("text-delta")
    await eventually(lambda: redis_holds(stack, word))
    assert await places_holding(stack, word) == EVERYWHERE
    yield chat
    chat.script.release()
    await chat.reply.close()


async def assert_ends_deleted(stack, client, chat, word):
    await wait_until_reported_deleted(client, chat.id)
    chat.script.release()
    assert (await chat.reply.to_end()).ending != "finish"
    assert await places_holding(stack, word) == set()


@asynccontextmanager
async def stalled_before_the_purge(stack, client, chat, word):
    """Yields a delete request that has reached its last step, where a row lock holds it."""

    async def only_the_registry_is_left():
        return await schemas_holding(stack, word) == {"registry"}

    async with database(stack) as connection, connection.transaction():
        await connection.execute(
            "SELECT FROM registry.owners WHERE id = $1 FOR UPDATE", client.owner_id
        )
        request = asyncio.create_task(chat.delete())
        await eventually(only_the_registry_is_left)
        yield request
        # A statement outlives its killed client, and would do the work that is under test.
        await connection.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
            " WHERE datname = current_database() AND wait_event_type = 'Lock'"
        )


async def test_deleting_ends_the_reply_and_leaves_no_text(stack, client, chat, word):
    listed = (await chat.delete()).raise_for_status().json()

    assert (listed["conversations"], listed["deletedIds"]) == ([], [chat.id])
    assert listed["selectedConversationId"] is None
    assert await places_holding(stack, word) == set()
    chat.script.wait_until_cancelled()
    await assert_ends_deleted(stack, client, chat, word)


async def test_a_deleted_chat_stays_deleted(stack, client, word):
    chat = client.chat()
    await chat.say("Hello")
    await chat.delete()

    assert (await chat.delete()).status_code == 200
    assert error_of(await chat.post(word)) == NOT_FOUND
    assert error_of(await chat.thread()) == NOT_FOUND
    again = await client.http.post(LIST, json={"conversationId": chat.id, "title": word})
    assert error_of(again) == NOT_FOUND
    assert await places_holding(stack, word) == set()
    assert error_of(await client.chat(conversation_id=new_id()).delete()) == NOT_FOUND


async def test_the_selection_falls_back_only_when_its_chat_is_deleted(client):
    async def selected_after_deleting(conversation_id):
        body = {"conversationId": conversation_id}
        response = await client.http.request("DELETE", LIST, json=body)
        return response.json()["selectedConversationId"]

    selected, _, recent, another = [await create(client) for _ in range(4)]
    await client.http.post(f"{LIST}/{selected}/select")

    assert await selected_after_deleting(another) == selected
    assert await selected_after_deleting(selected) == recent


async def test_with_threadstate_down_no_later_step_runs(stack, client, chat, word):
    stack.kill("threadstate")
    assert error_of(await chat.delete()) == (503, "CHAT_THREAD_DELETE_UNAVAILABLE")
    assert await places_holding(stack, word) == EVERYWHERE

    stack.start("threadstate")
    assert await listed_ids(client) == [chat.id]
    assert (await chat.delete()).status_code == 200
    await assert_ends_deleted(stack, client, chat, word)


async def test_with_history_down_the_sweep_finishes(stack, client, chat, word):
    stack.kill("history")
    assert error_of(await chat.delete()) == (503, "CHAT_HISTORY_UNAVAILABLE")
    assert await places_holding(stack, word) == {"history", "registry"}
    assert await listed_ids(client) == [chat.id]

    stack.start("history")
    await assert_ends_deleted(stack, client, chat, word)


async def test_with_history_down_a_device_chat_is_deleted_at_once(stack, client, word):
    chat = client.chat("device")
    await chat.say(word)
    stack.kill("history")

    assert (await chat.delete()).raise_for_status().json()["deletedIds"] == [chat.id]
    assert await places_holding(stack, word) == set()

    async def history_has_its_tombstone():
        async with database(stack) as connection:
            query = "SELECT state = 'deleted' FROM history.conversations WHERE id = $1"
            return await connection.fetchval(query, chat.id)

    stack.start("history")
    await eventually(history_has_its_tombstone)


async def test_with_redis_hung_the_sweep_cleans_it_later(stack, client, chat, word):
    stack.freeze("redis")
    assert (await chat.delete()).status_code == 200
    assert await schemas_holding(stack, word) == set()

    stack.thaw("redis")
    await wait_until_erased(stack, word)
    await assert_ends_deleted(stack, client, chat, word)


async def test_when_the_registry_dies_at_the_purge_the_sweep_finishes(stack, client, chat, word):
    async with stalled_before_the_purge(stack, client, chat, word) as request:
        stack.kill("registry")
        assert error_of(await request) == (503, "CONVERSATION_REGISTRY_UNAVAILABLE")

    stack.start("registry")
    await assert_ends_deleted(stack, client, chat, word)


async def test_when_the_gateway_dies_midway_the_next_one_finishes(stack, client, chat, word):
    async with stalled_before_the_purge(stack, client, chat, word) as request:
        stack.kill("gateway")
        await asyncio.gather(request, return_exceptions=True)

    stack.start("gateway")
    await wait_until_reported_deleted(client, chat.id)
    assert await places_holding(stack, word) == set()


async def test_a_direct_registry_delete_leaves_no_text_behind(stack, client, chat, word):
    with Client(settings_for(stack)) as tool:
        tool.registry.DeleteConversation(
            registry_pb2.DeleteConversationRequest(
                owner_id=client.owner_id, conversation_id=chat.id
            )
        )

    await assert_ends_deleted(stack, client, chat, word)


async def test_delete_all_my_data_uses_the_same_steps(stack, client, chat, word):
    others = [await create(client, word) for _ in range(20)]
    await client.http.put("/api/preferences", json={"customInstructions": word})
    await client.http.post("/api/auth/tokens", json={"name": word})

    assert (await client.http.delete("/api/auth/data")).status_code == 204

    assert set((await client.list())["deletedIds"]) == {chat.id, *others}
    await assert_ends_deleted(stack, client, chat, word)
