"""The three steps of a restore, and each way in which the server can answer them."""

from uuid import uuid4

from playwright.sync_api import expect

from tests.browser.network import (
    API,
    LIST,
    THREAD,
    expect_texts,
    failing_with,
    held,
    routed,
    stored_anywhere,
    stored_texts,
    unreachable,
    wait_until_synced,
)
from tests.browser.seeding import import_chat
from threadkeep.testing.model import Disconnect, Gate, Reply, Think

MEMORY_DOWN = failing_with(503, "CHAT_THREAD_HYDRATION_UNAVAILABLE")
NOT_FOUND = failing_with(404, "CONVERSATION_NOT_FOUND")


def test_a_reload_and_a_restart_paint_before_any_answer_and_a_send_waits(make_profile):
    profile = make_profile(persistent=True)
    tab = profile.open()
    tab.ask("Remember me")

    with held(profile, API):
        tab.reload(connection="connecting")
        expect_texts(tab, "Remember me", "You said: Remember me")
    tab.wait_for_connection("online")

    profile.restart()
    with held(profile, API) as requests:
        tab = profile.open("/", connection="connecting")
        expect(tab.rows).to_have_count(1)
        tab.send("Typed early")
        expect_texts(tab, "Remember me", "You said: Remember me", "Typed early")
        assert {route.request.method for route in requests} <= {"GET"}
    expect(tab.message("You said: Typed early")).to_be_visible()


def test_a_local_copy_stays_whatever_the_thread_answers(tab, profile):
    tab.ask("Kept")
    wait_until_synced(tab)

    with routed(profile, THREAD, MEMORY_DOWN):
        tab.reload(connection="read-only")
        expect(tab.banner).to_contain_text("local copy")
        tab.composer.fill("A draft")
        for name in ("Send", "New chat"):
            expect(tab.button(name)).to_be_disabled()
        expect_texts(tab, "Kept", "You said: Kept")
    tab.wait_for_connection("online")
    expect(tab.composer).to_have_value("A draft")

    with routed(profile, THREAD, failing_with(500, "INTERNAL_ERROR")):
        tab.reload(connection="offline")
        expect(tab.banner).to_have_count(0)
        expect_texts(tab, "Kept", "You said: Kept")

    with routed(profile, THREAD, NOT_FOUND):
        tab.reload()
        expect(tab.button("Recover chat")).to_be_visible()
        expect_texts(tab, "Kept", "You said: Kept")
    tab.button("Recover chat").click()
    expect(tab.button("Recover chat")).to_have_count(0)
    expect(tab.ask("And on")).to_contain_text("You said: And on")


def test_without_a_local_copy_the_thread_decides_what_is_shown(tab, profile, make_profile):
    tab.ask("In History")
    synced = f"/c/{tab.conversation_id}"
    tab.new_chat(device_only=True)
    tab.ask("On the laptop")
    device_only = f"/c/{tab.conversation_id}"
    phone = make_profile(same_owner_as=profile)
    other = phone.new_tab()

    for failure, connection in ((MEMORY_DOWN, "read-only"), (unreachable, "offline")):
        with routed(phone, THREAD, failure):
            other.goto(synced, connection=connection)
            expect(other.page.get_by_text("Could not restore")).to_be_visible()
            expect(other.button("Retry")).to_be_visible()
            other.page.goto("about:blank")

    other.goto(synced)
    expect_texts(other, "In History", "You said: In History")
    expect(other.messages.first).to_have_attribute("data-state", "stored")

    other.goto(device_only)
    expect_texts(other, "On the laptop", "You said: On the laptop")
    expect(other.page.get_by_text("not the full chat")).to_be_visible()
    assert not stored_anywhere(other, "On the laptop")

    other.goto(f"/c/{uuid4()}")
    expect(other.page).to_have_url("/")
    expect(other.page.get_by_text("on your mind?")).to_be_visible()


def test_a_list_that_fails_or_is_invalid_cleans_nothing(tab, profile):
    with routed(profile, LIST, unreachable):
        tab.reload(connection="read-only")
        expect(tab.banner).to_contain_text("cannot be reached")
    tab.wait_for_connection("online")
    tab.ask("Still here")

    invalid = {"deletedIds": [tab.conversation_id]}
    for failure in (
        failing_with(503, "CONVERSATION_REGISTRY_UNAVAILABLE"),
        lambda route: route.fulfill(json=invalid),
    ):
        with routed(profile, LIST, failure):
            tab.reload(connection="read-only")
            assert stored_texts(tab) == ["Still here", "You said: Still here"]
    expect(tab.banner).to_have_count(0)


def test_only_the_question_is_stored_until_its_reply_finishes(tab, model):
    script = model.script(
        Reply(["Broken off", Disconnect()]),
        Reply(["Cut short", Gate("stop")]),
        Reply([Think("Pondering"), "First half, ", Gate(), "second half"]),
    )
    question = f"Go {script.marker}"
    tab.send(question)
    expect(tab.message("Broken off")).to_have_attribute("data-state", "failed")
    assert stored_texts(tab) == [question]

    tab.button("Retry").click()
    expect(tab.message("Cut short")).to_be_visible()
    tab.button("Stop").click()
    expect(tab.message("Cut short")).to_have_attribute("data-state", "stopped")
    assert not stored_anywhere(tab, "Cut short")

    tab.reload()
    expect_texts(tab, question)
    tab.button("Retry").click()
    expect(tab.message("First half")).to_be_visible()
    assert not stored_anywhere(tab, "First half")

    tab.reload()
    expect(tab.message("First half")).to_have_attribute("data-state", "streaming")
    script.release()
    expect(tab.message("First half, second half")).to_have_attribute("data-state", "stored")
    assert stored_texts(tab) == sorted([question, "Pondering", "First half, second half"])
    assert len(script.requests()) == 3


def test_a_reply_that_finished_while_the_page_was_closed_is_fetched(tab, profile, model):
    script = model.script(Reply(["Begun, ", Gate(), "and ended alone"]))
    tab.new_chat(device_only=True)
    tab.send(f"Go {script.marker}")
    expect(tab.message("Begun")).to_be_visible()
    tab.wait_until(lambda: not tab.stored("outbox"))
    thread = f"/api/chat/thread?conversationId={tab.conversation_id}"

    tab.page.goto("about:blank")
    script.release()
    tab.wait_until(lambda: "ended alone" in profile.context.request.get(thread).text())

    tab.goto("/")
    expect(tab.message("Begun, and ended alone")).to_have_attribute("data-state", "stored")


def test_the_eleventh_chat_and_the_121st_message_lose_nothing(profile):
    long_id = import_chat(profile, "Long", [f"Line {n}." for n in range(120)], days_ago=1)
    for number in range(10):
        import_chat(profile, f"Short {number}", ["Hello", "Hi"])

    tab = profile.open(f"/c/{long_id}")
    expect(tab.rows).to_have_count(10)
    expect(tab.message("Line 119.")).to_be_visible()
    tab.ask("One more")
    wait_until_synced(tab)

    snapshots = {each["conversationId"]: each for each in tab.stored("conversation-snapshots")}
    assert len(snapshots[long_id]["nodes"]) == 120
    assert sum(each["conversationId"] == long_id for each in tab.stored("messages")) == 122
    assert sum("title" in row for row in tab.stored("conversation-index")) == 11
