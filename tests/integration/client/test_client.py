import subprocess
import sys

import pytest

from tests.support.owners import create
from tests.support.threadstate import refused, settings_for
from threadkeep.client import AsyncChat, AsyncClient, Chat, Client, async_pages, pages
from threadkeep.protos.registry.v1.registry_pb2 import ListConversationsRequest
from threadkeep.testing.model import Refusal


@pytest.fixture
def settings(stack):
    return settings_for(stack)


def test_importing_the_client_loads_none_of_the_server():
    code = "import sys, threadkeep.client; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    services = [f"threadkeep.{name}" for name in ("gateway", "registry", "threadstate", "history")]
    assert {*services, "asyncpg", "fastapi", "redis"}.isdisjoint(modules)


async def test_both_clients_follow_pages_to_the_end(settings, owner):
    newest_first = [await create(owner) for _ in range(5)][::-1]
    request = ListConversationsRequest(owner_id=owner.owner_id, page_size=2)

    with Client(settings) as client:
        found = list(pages(client.registry.ListConversations, request))
    async with AsyncClient(settings) as client:
        assert [p async for p in async_pages(client.registry.ListConversations, request)] == found
        assert [row.id async for row in client.conversations(owner.owner_id)] == newest_first

    assert [len(page.conversations) for page in found] == [2, 2, 1]


@pytest.mark.parametrize(
    ("changes", "owner_id", "reason"),
    [
        ({}, "not-an-id", "INVALID_ARGUMENT"),
        ({"service_token": "wrong"}, None, "TOKEN_INVALID"),
        ({"registry_target": None}, None, "NOT_CONFIGURED"),
    ],
)
def test_a_failure_has_a_stable_reason(settings, owner, changes, owner_id, reason):
    changed = type(settings)(**dict(settings) | changes)
    with Client(changed) as client, refused(reason):
        list(client.conversations(owner_id or owner.owner_id))


def test_a_call_with_its_own_metadata_still_carries_the_token(settings, owner):
    request = ListConversationsRequest(owner_id=owner.owner_id)
    with Client(settings) as client:
        page = client.registry.ListConversations(request, metadata=[("x-request-id", "mine")])

    assert list(page.conversations) == []


def test_a_hung_service_ends_in_a_deadline(stack, settings, owner):
    stack.freeze("registry")
    impatient = settings.model_copy(update={"client_timeout_seconds": 0.2})
    with Client(impatient) as client, refused("DEADLINE_EXCEEDED"):
        list(client.conversations(owner.owner_id))


async def test_a_send_goes_on_from_an_earlier_reply(stack, model, owner):
    script = model.script("Hello, Ada.", "Ada.")
    async with AsyncChat(stack.url, owner.token) as chat:
        first = await chat.send(f"I am Ada. {script.marker}", storage="device")
        second = await chat.send("Who am I?", after=first)

    assert (first.text, second.text) == ("Hello, Ada.", "Ada.")
    assert "Hello, Ada." in script.requests()[1].prompt


def test_a_send_that_fails_says_why(stack, model, owner):
    with Chat(stack.url, owner.token) as chat, refused("REPLY_FAILED"):
        chat.send(model.script(Refusal(401)).marker)
    with Chat(stack.url, "tk_wrong") as chat, refused("UNAUTHENTICATED"):
        chat.send("Hello")
