"""What a push does to the model's memory, seen in the prompts that follow."""

import asyncio

import pytest

from tests.support.chat import new_id
from tests.support.sync import Replica, delete, edit, message, text_of, upsert
from threadkeep.testing.model import Gate, Reply, Say


async def next_prompt(chat, model, **options):
    marker = new_id()
    await chat.say(marker, **options)
    return model.requests(marker)[0].prompt


@pytest.mark.parametrize("storage", ["synced", "device"])
async def test_edits_and_deletes_reach_memory(client, model, storage):
    replica = await Replica.create(client, storage)
    chat = client.chat(conversation_id=replica.id)
    first = await chat.say(model.script("Noted.").marker + " I like pears")
    second = await chat.say("My PIN is 4921")
    await chat.say("Thanks")

    page = await replica.page(
        edit(message("", id=first.question_id), "I like plums"),
        delete({"id": second.question_id}),
        delete({"id": second.id}),
    )

    assert (page["storage"], page["conflicts"]) == (storage, [])
    prompt = await next_prompt(chat, model)
    assert "plums" in prompt
    assert "pears" not in prompt
    assert "4921" not in prompt


async def test_pushed_text_reaches_the_model_only_with_consent(chat, laptop, model):
    pushed = [message("Planted by a browser")]
    pushed.append(message("Planted too", pushed[0], "assistant"))
    changes = list(map(upsert, pushed))
    await laptop.sync(*changes)
    chat.leaf = pushed[-1]["id"]

    assert "Planted" not in await next_prompt(chat, model)
    await laptop.sync(*changes)
    assert "Planted" not in await next_prompt(chat, model)
    assert "Planted too" in await next_prompt(chat, model, useHistory=True)


async def test_a_pushed_artifact_makes_a_recorded_reply_the_browsers(chat, laptop):
    reply = await chat.say("Hello")
    await laptop.sync()
    recorded = laptop.messages[reply.id]
    planted = {"id": "a", "kind": "markdown", "title": "Planted", "text": "Planted"}

    await laptop.sync(upsert(recorded | {"model": "another"}))
    assert "origin" not in laptop.messages[reply.id]
    await laptop.sync(upsert(recorded | {"artifacts": [planted]}))
    assert laptop.messages[reply.id]["origin"] == "browser"


async def test_a_refused_edit_does_not_stay_in_memory(chat, laptop, model):
    reply = await chat.say("The original")
    cycle = edit(message("", {"id": reply.id}, id=reply.question_id), "The refused text")

    (conflict,) = await laptop.sync(cycle)

    assert conflict["kind"] == "refused"
    assert "refused text" not in await next_prompt(chat, model)


async def test_memory_and_history_agree_on_the_winner_of_racing_edits(chat, laptop):
    reply = await chat.say("The original")
    question = message("", id=reply.question_id)

    for race in range(10):
        await asyncio.gather(*(laptop.post(edit(question, f"{race}.{n}")) for n in range(8)))

        await laptop.sync()
        remembered = (await chat.thread()).json()["messages"][0]["text"]
        assert remembered == text_of(laptop.messages[question["id"]])


async def test_a_delete_does_not_reach_history_while_memory_is_down(stack, chat, laptop):
    reply = await chat.say("Hello")
    stack.stop("threadstate")

    response = await laptop.post(delete({"id": reply.id}))

    assert response.json()["code"] == "CHAT_THREAD_HYDRATION_UNAVAILABLE"
    assert reply.id in (await laptop.new_device()).messages


async def test_a_kept_reply_brings_its_documents(chat, laptop, model):
    script = model.script(Reply([Say("Half"), Gate()]))
    reply = await chat.start(script.marker)
    await reply.until("text-delta")
    await chat.stop(reply)
    await reply.to_end()
    kept = message("Half", id=reply.id, parentId=reply.question_id, role="assistant")
    document = {"id": "a", "kind": "markdown", "title": "Plan", "text": "Buy a ladder"}

    assert await laptop.sync(upsert(kept | {"artifacts": [document]})) == []

    prompt = await next_prompt(chat, model, parent_id=reply.id)
    assert "Document: Plan\n\nBuy a ladder\n\nHalf" in prompt
