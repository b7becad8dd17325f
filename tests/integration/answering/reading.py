"""Reads what a reply showed, and what its model was told."""


def outcomes(reply):
    """Each call's output, error text or "denied", in the order of the calls."""
    found = {event["toolCallId"]: None for event in reply.of_type("tool-input-available")}
    for event in reply.events:
        if event["type"].startswith("tool-output"):
            found[event["toolCallId"]] = event.get("output", event.get("errorText", "denied"))
    return list(found.values())


def parts(reply, kind):
    """The last state of each part of this type."""
    return list({event["id"]: event["data"] for event in reply.of_type(f"data-{kind}")}.values())


def artifact_text(reply):
    return "".join(event["data"]["delta"] for event in reply.of_type("data-artifact-delta"))


def results_given(request):
    return [message["content"] for message in request.messages if message["role"] == "tool"]


def tools_offered(request):
    return {tool["function"]["name"] for tool in request.body.get("tools", [])}


async def decide(chat, paused, approved, **fields):
    """Answers the question that the stream ended on, and reads the whole reply again."""
    assert paused.types[-1] == "data-agent-interrupt", paused.events
    response = await chat.decide(paused, paused.events[-1]["id"], approved, **fields)
    assert response.status_code == 204, response.text
    return await (await chat.resume(paused.id)).to_end()
