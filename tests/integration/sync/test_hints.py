"""Hints reach an owner's sockets on every gateway, and no one else's."""

import json

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.support.chat import ChatClient
from tests.support.sync import Replica


@pytest.fixture(scope="module")
def stack(make_module_stack):
    return make_module_stack(gateways=2)


def listen(url, client=None, **options):
    cookies = client.cookies.items() if client else ()
    headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in cookies)}
    address = f"{url.replace('http', 'ws', 1)}/api/chat/hints"
    return connect(address, additional_headers=headers, proxy=None, **options)


async def next_about_a_conversation(socket):
    while not (hint := json.loads(await socket.recv()))["conversationId"]:
        pass
    return hint


async def test_a_push_is_announced_on_every_gateway_without_its_content(stack, client, laptop):
    here, there = stack.gateway_urls
    async with listen(here, client) as near, listen(there, client) as far:
        await laptop.add("secret")

        for socket in (near, far):
            hint = await next_about_a_conversation(socket)
            assert hint == {"conversationId": laptop.id, "cursor": laptop.cursor}


async def test_a_send_announces_the_list_its_question_and_its_reply(stack, client):
    async with listen(stack.gateway_urls[1], client) as socket:
        chat = client.chat()
        await chat.say("Hello")

        assert json.loads(await socket.recv()) == {"conversationId": None}
        for cursor in (1, 2):
            hint = await next_about_a_conversation(socket)
            assert hint == {"conversationId": chat.id, "cursor": cursor}


async def test_another_owner_hears_nothing(stack, laptop):
    async with ChatClient(stack.url) as other, listen(stack.url, other) as socket:
        await laptop.add("not for them")
        own = await Replica.create(other)
        await own.add("their own")

        assert (await next_about_a_conversation(socket))["conversationId"] == own.id


async def test_a_socket_needs_the_cookie_and_our_origin(stack, client):
    for attempt in (listen(stack.url), listen(stack.url, client, origin="http://other.invalid")):
        with pytest.raises(InvalidStatus) as refusal:
            await attempt
        assert refusal.value.response.status_code in (401, 403)


async def test_without_redis_one_gateway_still_hints_and_then_has_pages_catch_up(
    stack, client, laptop
):
    async with listen(stack.url, client) as socket:
        stack.stop("redis")
        await laptop.add("question")
        assert (await next_about_a_conversation(socket))["conversationId"] == laptop.id

        stack.start("redis")

        with pytest.raises(ConnectionClosed):
            await next_about_a_conversation(socket)
