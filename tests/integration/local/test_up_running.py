"""What a running `threadkeep up` offers."""

import os
import shlex
import signal
import stat

import asyncpg
import pytest
import redis

from tests.support.chat import ChatClient
from tests.support.up import threadkeep
from tests.support.waiting import eventually
from threadkeep.local.address import Address, free_address
from threadkeep.local.services import connections_of

SERVERS = {"gateway", "registry", "threadstate", "history", "postgres", "redis"}


@pytest.fixture(scope="module")
def up(make_up):
    with make_up().running() as running:
        yield running


def test_status_lists_separate_processes_on_loopback(up):
    status = up.status()

    assert status.keys() == SERVERS
    assert len({child["pid"] for child in status.values()}) == len(SERVERS)
    assert all(child["address"].startswith("127.0.0.1:") for child in status.values())


def test_env_is_enough_to_call_every_service(up):
    words = shlex.split(threadkeep("env", "--data-dir", up.data_dir).stdout)
    exports = dict(word.split("=", 1) for word in words if word != "export")

    checkup = threadkeep("doctor", "--data-dir", up.data_dir.parent / "elsewhere", env=exports)

    assert exports["THREADKEEP_URL"] == up.url
    assert checkup.returncode == 0, checkup.stdout
    assert checkup.stdout.count("_TARGET") == 3


async def test_the_servers_need_passwords_that_only_the_owner_can_read(up):
    status = up.status()

    with pytest.raises(asyncpg.InvalidPasswordError):
        await asyncpg.connect(f"postgresql://postgres:guess@{status['postgres']['address']}")
    with pytest.raises(redis.AuthenticationError):
        redis.from_url(f"redis://{status['redis']['address']}").ping()
    for name in ("secrets.json", "state.json", "valkey.conf"):
        assert stat.S_IMODE((up.data_dir / name).stat().st_mode) == 0o600


def test_a_second_copy_on_the_same_folder_is_refused(up):
    before = up.pids()

    second = threadkeep("up", "--port", free_address().port, "--data-dir", up.data_dir)

    assert second.returncode == 1
    assert "already running" in second.stderr
    assert up.pids() == before


def test_a_taken_port_is_named(up, tmp_path):
    other = threadkeep("up", "--port", up.port, "--data-dir", tmp_path)

    assert other.returncode == 1
    assert f"127.0.0.1:{up.port}: Address already in use" in other.stderr


async def test_children_that_die_are_started_again(up):
    async with ChatClient(up.url) as client:
        chat = client.chat()
        await chat.say("Before the crash")
        before = up.status()

        for child in before.values():
            os.kill(child["pid"], signal.SIGKILL)

        await eventually(lambda: all(pid != before[n]["pid"] for n, pid in up.pids().items()))
        gateway = Address.parse(before["gateway"]["address"])
        await eventually(lambda: connections_of(gateway) == SERVERS - {"gateway", "postgres"})

        async def restored_thread():
            response = await chat.thread()
            return response.is_success and response.text

        assert "Before the crash" in await eventually(restored_thread)
        await chat.say("After the crash")
