"""Each back end is stopped, killed or hung, and the gateway names it."""

import asyncio

import pytest

from tests.support.chat import ChatClient
from tests.support.owners import LIST, error_of, listed_ids
from tests.support.remains import places_holding, unique_word
from tests.support.threadstate import settings_for
from threadkeep.client import Client
from threadkeep.protos.threadstate.v1 import threadstate_pb2


async def assert_unavailable(code, *requests):
    for response in await asyncio.gather(*requests):
        assert error_of(response) == (503, code)
        assert int(response.headers["retry-after"]) > 0
        assert "127.0.0.1" not in response.text


@pytest.fixture
async def chat(client):
    chat = client.chat()
    await chat.say("Hello")
    return chat


@pytest.mark.parametrize("fault", ["stop", "freeze"])
async def test_registry(stack, client, chat, fault):
    getattr(stack, fault)("registry")
    newcomer = ChatClient(stack.url).http
    await assert_unavailable(
        "CONVERSATION_REGISTRY_UNAVAILABLE",
        client.http.get(LIST),
        newcomer.get(LIST),
        chat.post("More"),
        chat.delete(),
    )
    assert (await newcomer.get("/readyz")).status_code == 200
    await newcomer.aclose()

    stack.start("registry")
    assert await listed_ids(client) == [chat.id]
    await chat.say("Back again")


@pytest.mark.parametrize("fault", ["stop", "freeze"])
async def test_threadstate(stack, client, chat, fault):
    doomed, word = client.chat(), unique_word()
    await doomed.say(word)

    getattr(stack, fault)("threadstate")
    await asyncio.gather(
        assert_unavailable("CHAT_THREAD_HYDRATION_UNAVAILABLE", chat.thread(), chat.post("More")),
        assert_unavailable("CHAT_THREAD_DELETE_UNAVAILABLE", doomed.delete()),
    )
    assert set(await listed_ids(client)) == {chat.id, doomed.id}

    stack.start("threadstate")
    assert (await chat.thread()).json()["restored"]
    assert (await doomed.delete()).status_code == 200
    assert await places_holding(stack, word) == set()


@pytest.mark.parametrize("fault", ["stop", "freeze"])
async def test_history(stack, client, chat, fault):
    getattr(stack, fault)("history")
    pull = {"conversationId": chat.id, "lastKnownCursor": 0, "pendingLocalChanges": []}
    await assert_unavailable(
        "CHAT_HISTORY_UNAVAILABLE", chat.post("More"), client.http.post("/api/chat/sync", json=pull)
    )
    await client.chat("device").say("A device chat goes on")

    stack.start("history")
    await chat.say("Back again")


async def test_a_call_that_meets_a_tombstone_finishes_the_deletion(stack, client, chat):
    with Client(settings_for(stack)) as tool:
        tool.threadstate.DeleteThread(
            threadstate_pb2.DeleteThreadRequest(owner_id=client.owner_id, conversation_id=chat.id)
        )

    assert error_of(await chat.thread()) == (404, "CONVERSATION_NOT_FOUND")
    assert (await client.list())["deletedIds"] == [chat.id]
