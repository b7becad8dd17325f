"""After the database is restored from a backup, nothing that a device holds is lost."""

import subprocess

import pytest

from tests.support.chat import ChatClient
from tests.support.history import back_up, history_database, restore
from tests.support.sync import Replica, delete, edit, message, upsert
from threadkeep.local.programs import POSTGRESQL, programs_from


@pytest.fixture
async def take_backup(stack, laptop):
    """Returns a function that takes a backup, which returns the function that restores it."""
    async with history_database(stack) as database:

        async def take():
            backup = await back_up(database, laptop.id)
            return lambda: restore(database, laptop.id, backup)

        yield take


async def test_a_whole_database_restore_loses_nothing_though_another_device_writes_first(
    make_stack, tmp_path
):
    stack = make_stack()
    programs, dump = programs_from(POSTGRESQL), tmp_path / "backup"
    database = f"--dbname={stack.database_url()}"
    async with ChatClient(stack.url) as client:
        laptop = await Replica.create(client)
        chat = client.chat(conversation_id=laptop.id)
        doomed = await chat.say("Deleted after the backup")
        kept = await chat.say("Before the backup")
        phone = await laptop.new_device()
        subprocess.run([programs / "pg_dump", "-Fc", "-f", dump, database], check=True)
        await chat.say("After the backup")
        await laptop.sync(delete({"id": doomed.id}))
        held = laptop.texts

        subprocess.run([programs / "pg_restore", "--clean", "-1", database, dump], check=True)
        while phone.cursor <= laptop.cursor:
            await chat.say("From the phone", parent_id=kept.id)
            await phone.sync()

        assert (await laptop.post()).json()["reset"]
        await laptop.push_back()
        await phone.sync()
        assert phone.messages == laptop.messages
        assert phone.texts == held | {"From the phone", "You said: From the phone"}


async def test_a_reset_applies_nothing(laptop, take_backup):
    roll_back = await take_backup()
    await laptop.add("lost")
    await roll_back()

    page = (await laptop.post(upsert(message("queued")))).json()

    assert (page["reset"], page["serverPatches"], page["serverCursor"]) == (True, [], 0)
    assert (await laptop.new_device()).messages == {}


async def test_a_cursor_from_the_future_is_a_reset_even_without_a_tag(laptop):
    await laptop.add("question")

    response = await laptop.post(lastKnownCursor=laptop.cursor + 1, cursorTag=None)

    assert response.json()["reset"]


async def test_a_device_that_saw_nothing_after_the_backup_goes_on(laptop, phone, take_backup):
    await laptop.add("before")
    await phone.sync()
    roll_back = await take_backup()
    await laptop.add("after")
    await roll_back()

    assert not (await phone.page())["reset"]


async def test_a_restore_between_two_pages_is_noticed(laptop, phone, take_backup):
    """The first page skips a message that was edited later, and the restore moves it back."""
    first, *_ = await laptop.add("one", "two", "three")
    roll_back = await take_backup()
    await laptop.sync(edit(first, "edited"))
    await phone.page(pageSize=1)
    await roll_back()

    assert (await phone.page())["reset"]


async def test_pushing_back_overwrites_nothing_and_returns_the_other_text(
    laptop, phone, take_backup
):
    (question,) = await laptop.add("original")
    roll_back = await take_backup()
    await laptop.sync(edit(question, "lost in the restore"))
    await roll_back()
    await phone.sync(edit(question, "written since"))

    (conflict,) = await laptop.push_back()

    assert (conflict["kind"], conflict["text"]) == ("edit-overwritten", "lost in the restore")
    assert laptop.texts == {"written since"}


async def test_a_stale_push_back_neither_revives_a_question_nor_loses_its_reply(
    laptop, phone, take_backup
):
    _, kept = await laptop.add("q1", "a1")
    roll_back = await take_backup()
    question, reply = await laptop.add("q2", "a2", under=kept)
    await phone.sync()
    await laptop.sync(delete(question))
    await roll_back()
    laptop.cursor, laptop.tag = 0, None
    await laptop.sync(delete(question))

    await phone.push_back()

    assert phone.texts == {"q1", "a1", "a2"}
    assert phone.parent_of(reply) == kept["id"]
