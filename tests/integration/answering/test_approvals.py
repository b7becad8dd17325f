import asyncio
from uuid import uuid4

import pytest

from tests.integration.answering.reading import decide, outcomes, parts, results_given
from tests.support.chat import ChatClient
from threadkeep.testing.model import Call, Reply


def mail_to(address):
    return Call("mail__send_mail", {"to": address})


@pytest.fixture
async def on_replica(stack, client, chat):
    """The same chat, through the other gateway."""
    async with ChatClient(stack.gateway_urls[1], client.cookies) as other:
        yield other.chat(conversation_id=chat.id)


async def test_each_call_is_approved_or_denied_on_its_own(chat, on_replica, model, mailbox):
    ada, grace = str(uuid4()), str(uuid4())
    calls = [mail_to(ada), Call("calculator", {"expression": "2+2"}), mail_to(grace)]
    script = model.script(Reply(calls), "One sent.")

    first = await chat.send(script.marker)
    assert outcomes(first) == [None, "4", None]
    assert mailbox.count(ada) == 0

    second = await decide(on_replica, first, True)
    assert outcomes(second) == [f"Delivered to {ada}.", "4", None]
    repeated = await chat.decide(first, first.events[-1]["id"], True)
    assert repeated.status_code == 409

    reply = await decide(chat, second, False, note="Not Grace.")
    assert reply.ending == "finish"
    assert outcomes(reply) == [f"Delivered to {ada}.", "4", "denied"]
    assert [part["decision"] for part in parts(reply, "agent-interrupt")] == ["approved", "denied"]
    assert "Not Grace." in results_given(script.requests()[1])[2]
    assert (mailbox.count(ada), mailbox.count(grace)) == (1, 0)


async def test_racing_approvals_run_the_tool_once(chat, on_replica, model, mailbox):
    address = str(uuid4())
    script = model.script(Reply([mail_to(address)]), "Sent.")
    paused = await chat.send(script.marker)

    interrupt_id = paused.events[-1]["id"]
    await asyncio.gather(*(c.decide(paused, interrupt_id, True) for c in [chat, on_replica] * 4))

    assert (await (await chat.resume(paused.id)).to_end()).text == "Sent."
    assert mailbox.count(address) == 1
    assert len(script.requests()) == 2


async def test_another_owner_cannot_approve(stack, chat, model, mailbox):
    address = str(uuid4())
    paused = await chat.send(model.script(Reply([mail_to(address)])).marker)

    async with ChatClient(stack.url) as stranger:
        theirs = stranger.chat(conversation_id=chat.id)
        response = await theirs.decide(paused, paused.events[-1]["id"], True)

    assert (response.status_code, mailbox.count(address)) == (404, 0)
