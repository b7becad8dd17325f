"""What a browser uploads by itself to a server that was restored, and what it does not."""

import subprocess

from playwright.sync_api import expect

from tests.browser.network import cut_off, expect_texts, server_texts, wait_until_synced
from tests.support.chat import new_id
from threadkeep.local.programs import POSTGRESQL, programs_from


def with_replies(*questions):
    return [text for question in questions for text in (question, f"You said: {question}")]


def test_an_unopened_chat_is_pushed_back_and_a_device_only_one_is_not(
    make_stack, make_profile, tmp_path
):
    own_stack = make_stack()
    programs, dump = programs_from(POSTGRESQL), tmp_path / "backup"
    database = f"--dbname={own_stack.database_url()}"
    profile = make_profile(own_stack.url)
    tab = profile.open()
    tab.ask("Old chat")
    old_id = tab.conversation_id
    for _ in range(10):
        filler = {"conversationId": new_id(), "title": "Filler"}
        assert profile.context.request.post("/api/chat/conversations", data=filler).ok
    tab.new_chat()
    tab.ask("Diary")
    diary_id = tab.conversation_id
    subprocess.run([programs / "pg_dump", "-Fc", "-f", dump, database], check=True)

    tab.goto(f"/c/{old_id}")
    tab.ask("After the backup")
    wait_until_synced(tab)
    tab.open_chat("Diary")
    tab.choose("Keep on this device only", on=tab.row("Diary"))
    tab.confirm("Move to this device")
    tab.ask("Private")
    with cut_off(profile):
        tab.send("Waiting")
        tab.wait_until(lambda: tab.stored("outbox"))
        subprocess.run([programs / "pg_restore", "--clean", "-1", database, dump], check=True)

    pushed_back = sorted(with_replies("Old chat", "After the backup"))
    tab.wait_until(lambda: server_texts(profile, old_id) == pushed_back)
    tab.button("Recover chat").click()
    expect_texts(tab, *with_replies("Diary", "Private", "Waiting"))
    expect(tab.row("Diary")).to_have_count(2)
    assert server_texts(profile, diary_id) == with_replies("Diary")
    copy = profile.context.request.get(f"/api/chat/conversations/{tab.conversation_id}")
    assert copy.json()["storage"] == "device"
