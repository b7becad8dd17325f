"""Stopping `threadkeep up`, killing it, and bringing its data back."""

import signal

from tests.support.chat import ChatClient
from tests.support.up import is_alive, threadkeep
from tests.support.waiting import eventually


async def listed_ids(up, cookies):
    async with ChatClient(up.url, cookies) as client:
        return {row["id"] for row in (await client.list())["conversations"]}


async def test_chats_survive_a_kill_and_a_restore_brings_back_the_backup(make_up, tmp_path):
    up, backup = make_up(), tmp_path / "backup"
    with up.running():
        async with ChatClient(up.url) as client:
            early, late = client.chat(), client.chat()
            await early.say("Before the backup")
            assert threadkeep("backup", backup, "--data-dir", up.data_dir).returncode == 0
            await late.say("After the backup")
        children = up.pids().values()
        up.process.kill()
    await eventually(lambda: not any(map(is_alive, children)))
    assert "not running" in threadkeep("status", "--data-dir", up.data_dir).stderr

    with up.running():
        assert await listed_ids(up, client.cookies) == {early.id, late.id}
        assert "already running" in threadkeep("restore", backup, "--data-dir", up.data_dir).stderr
        children = up.pids().values()
        up.process.send_signal(signal.SIGINT)
        assert up.process.wait() == 0
    assert not any(map(is_alive, children))

    cut_short = tmp_path / "cut-short"
    cut_short.write_bytes(backup.read_bytes()[:-50])
    assert (
        "Nothing was changed" in threadkeep("restore", cut_short, "--data-dir", up.data_dir).stderr
    )
    assert threadkeep("restore", backup, "--data-dir", up.data_dir).returncode == 0

    with up.running():
        assert await listed_ids(up, client.cookies) == {early.id}
        async with ChatClient(up.url, client.cookies) as client:
            restored = client.chat(conversation_id=early.id)
            assert "Before the backup" in (await restored.thread()).text
            await restored.say("After the restore", parent_id=early.leaf)


async def test_given_servers_are_used_and_none_is_started(make_up, postgres_url, redis_url):
    up = make_up(THREADKEEP_DATABASE_URL=postgres_url, THREADKEEP_REDIS_URL=redis_url)
    with up.running():
        async with ChatClient(up.url) as client:
            await client.chat().say("Hello")
        pids = up.pids()

    assert (pids["postgres"], pids["redis"]) == (None, None)
    assert not (up.data_dir / "postgres").exists()
