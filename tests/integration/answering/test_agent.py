import json
from uuid import uuid4

from tests.integration.answering.reading import (
    artifact_text,
    decide,
    outcomes,
    parts,
    tools_offered,
)
from tests.support.library import LAUNCH_PLAN
from threadkeep.testing.model import Call, Reply

CONTEXT = {"context": {"agent": "plan-to-tasks", "resources": ["folder://docs/launch-plan.md"]}}
PASSED = '{"problems": []}'


def plan(*steps):
    return f"Here it is:\n```json\n{json.dumps({'steps': steps})}\n```"


def route(reply):
    (progress,) = parts(reply, "workflow-progress")
    return [(step["title"], step["state"]) for step in progress["steps"]]


async def test_plans_waits_for_review_acts_checks_and_finishes(chat, model, mailbox):
    address = str(uuid4())
    script = model.script(
        plan("Find the goals", "Ask the bank"),
        "The goal is a shop.",
        Reply([Call("mail__send_mail", {"to": address})]),
        "The bank was asked.",
        "- [ ] Open the shop",
        PASSED,
        "One task is ready.",
        "You are welcome.",
        demands=["alternating-roles"],
    )

    review = await chat.send(script.marker, message=CONTEXT)
    assert review.events[-1]["data"]["detail"] == "1. Find the goals\n2. Ask the bank"
    assert [state for _, state in route(review)] == ["done", "running", *["waiting"] * 5]

    approval = await decide(chat, review, True, note="Keep it short.")
    assert route(approval)[2:4] == [("Find the goals", "done"), ("Ask the bank", "running")]

    reply = await decide(chat, approval, True)
    assert reply.ending == "finish"
    assert {state for _, state in route(reply)} == {"done"}
    phases = [step["phase"] for step in parts(reply, "agent-step")]
    assert phases == ["plan", "plan", "act", "act", "check", "finish"]
    assert outcomes(reply) == [f"Delivered to {address}."]
    assert (artifact_text(reply), reply.text) == ("- [ ] Open the shop", "One task is ready.")
    for known in (LAUNCH_PLAN, "Keep it short.", "The goal is a shop.", "The bank was asked."):
        assert known in script.requests()[4].prompt

    await chat.say("Thanks", parent_id=reply.id)
    assert "One task is ready." in script.requests()[-1].prompt
    assert "- [ ] Open the shop" in script.requests()[-1].prompt
    assert "The bank was asked." not in script.requests()[-1].prompt


async def test_a_note_asks_for_another_plan_and_a_bare_denial_ends_the_run(chat, model):
    script = model.script(plan("Everything"), plan("Payments only"), "I stopped.")

    first = await chat.send(script.marker, message=CONTEXT)
    second = await decide(chat, first, False, note="Only the payments.")
    assert second.events[-1]["data"]["detail"] == "1. Payments only"
    assert "Only the payments." in script.requests()[1].prompt

    reply = await decide(chat, second, False)
    assert route(reply) == [("Plan", "done"), ("Review", "failed"), ("Finish", "done")]
    assert (reply.ending, parts(reply, "artifact")) == ("finish", [])


async def test_a_failed_check_gets_one_revision_and_what_remains_is_reported(chat, model):
    script = model.script(
        plan("List tasks"),
        "Notes.",
        "First draft.",
        '{"problems": ["No deliveries."]}',
        "Second draft.",
        '{"problems": ["Still no deliveries."]}',
        "Deliveries are missing.",
    )

    reply = await decide(chat, await chat.send(script.marker, message=CONTEXT), True)

    *_, revising, _, closing = script.requests()
    assert "First draft." in revising.prompt
    assert "No deliveries." in revising.prompt
    assert "Still no deliveries." in closing.prompt
    assert [draft["title"] for draft in parts(reply, "artifact")] == [
        "Task list",
        "Task list (revised)",
    ]
    assert ("Check", "failed") in route(reply)


async def test_a_model_with_no_tools_and_no_json_follows_the_usual_plan(chat, model):
    script = model.script("Some prose.", repeat=True)

    review = await chat.send(script.marker, model="plain/scripted", message=CONTEXT)
    reply = await decide(chat, review, True)

    titles = [step["title"] for step in parts(reply, "agent-step")]
    assert titles[0] == "Kept the usual plan"
    assert "The model gave no verdict" in titles
    assert (reply.ending, artifact_text(reply)) == ("finish", "Some prose.")
    assert not any(map(tools_offered, script.requests()))


async def test_an_operators_agent_can_run_without_review(chat, model):
    script = model.script(
        plan("Find a rhyme"), "Frog, log.", "A frog on a log.", PASSED, "Written."
    )

    reply = await chat.say(script.marker, message={"context": {"agent": "poet"}})

    assert [title for title, _ in route(reply)] == [
        "Plan",
        "Find a rhyme",
        "Poem",
        "Check",
        "Finish",
    ]
    assert all("Be a poet." in request.prompt for request in script.requests())
    assert "It scans" in script.requests()[3].prompt
