"""`threadkeep up` with its database, logs and temporary files on a disk that fills up.

The disk is a tmpfs in a mount namespace that ends with the command. Run it as root.
"""

import os
import secrets
import signal
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest
from grpc import aio
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.support.chat import ChatClient, ReplyStream
from tests.support.exports import as_json, chatgpt, import_file, post_file
from tests.support.up import COMMAND, Up
from tests.support.waiting import eventually
from threadkeep.local.data_dir import DataDir
from threadkeep.local.services import BACKENDS

ON_A_SMALL_DISK = 'mount -t tmpfs -o size=200m tmpfs "$TMPDIR" && exec "$@"'
# Enough log lines to pass the end of the last block that each log already has.
REFUSALS = 25


class SmallDisk:
    def __init__(self, up, folder):
        self.url = up.url
        self._folder = Path(f"/proc/{up.process.pid}/root{folder}")

    @property
    def children(self):
        return DataDir(self._folder / "data").last_state().children

    @contextmanager
    def full(self):
        filler = self._folder / "filler"
        with filler.open("wb", buffering=0) as file, suppress(OSError):
            while True:
                file.write(bytes(2**20))
        try:
            yield
        finally:
            filler.unlink()


@pytest.fixture
def disk(harness, tmp_path_factory):
    folder = tmp_path_factory.mktemp("disk")
    command = ["unshare", "--mount", "sh", "-c", ON_A_SMALL_DISK, "sh", *COMMAND]
    up = Up(folder / "data", harness.gateway_defaults() | {"TMPDIR": str(folder)}, command)
    with up.running():
        yield SmallDisk(up, folder)


async def try_a_turn(chat, finished):
    """A turn finishes, or is refused in words. Random text, since PostgreSQL compresses."""
    body = chat.body(secrets.token_urlsafe(6000))
    response = await chat.http.post("/api/chat", json=body)
    if response.is_error:
        assert (response.status_code, "UNAVAILABLE" in response.text) == (503, True), response.text
        return False
    reply = await ReplyStream(httpx.Response(200, content=response.content), None).to_end()
    if reply.ending != "finish":
        assert reply.error, reply.events
        return False
    chat.leaf = body["replyId"]
    finished += [body["message"]["id"], chat.leaf]
    return True


async def health_of(disk):
    states = set()
    for name in BACKENDS:
        async with aio.insecure_channel(disk.children[name].address) as channel:
            package = f"threadkeep.{name}.v1"
            service = {"threadstate": "ThreadState"}.get(name, name.title())
            request = health_pb2.HealthCheckRequest(service=f"{package}.{service}Service")
            states.add((await health_pb2_grpc.HealthStub(channel).Check(request)).status)
    return states


async def wait_for_health(disk, state):
    async def has_it():
        return await health_of(disk) == {state}

    await eventually(has_it)


@pytest.mark.parametrize("database_crashes", [False, True])
async def test_sends_are_refused_until_there_is_room_and_none_is_lost(disk, database_crashes):
    async with ChatClient(disk.url) as client:
        chat, finished = client.chat(), []
        assert await try_a_turn(chat, finished)

        with disk.full():
            while await try_a_turn(chat, finished):
                pass
            if database_crashes:
                os.kill(disk.children["postgres"].pid, signal.SIGQUIT)
            for _ in range(REFUSALS):
                await try_a_turn(chat, finished)
            if database_crashes:
                await wait_for_health(disk, health_pb2.HealthCheckResponse.NOT_SERVING)

        await eventually(lambda: try_a_turn(chat, finished))
        await wait_for_health(disk, health_pb2.HealthCheckResponse.SERVING)
        stored = await client.http.get(f"/api/chat/{chat.id}/messages")
        assert [message["id"] for message in stored.json()["messages"]] == finished
        assert (await chat.thread()).json()["messages"][-1]["id"] == chat.leaf


async def test_an_upload_that_has_no_room_is_refused_and_can_be_sent_again(disk):
    too_large_for_memory = as_json([chatgpt()]) + b" " * 2**21
    async with ChatClient(disk.url) as earlier, ChatClient(disk.url) as client:
        # Python picks its temporary folder at the first use, and passes over a full one.
        await import_file(earlier, too_large_for_memory)
        with disk.full():
            refusal = await post_file(client, too_large_for_memory)

        assert (refusal.status_code, "no room" in refusal.text) == (503, True)
        assert (await import_file(client, too_large_for_memory))["imported"] == 1
