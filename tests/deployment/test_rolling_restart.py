"""Two replicas of every service behind nginx, under load."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from tests.deployment.helpers import wait_until_connected
from tests.deployment.replicas import nginx_before, two_of_each
from tests.support.chat import ChatClient
from tests.support.waiting import eventually
from threadkeep.common.names import BACKENDS
from threadkeep.local.server import start_together, stop_together
from threadkeep.testing.model import Reply, Say

CLIENTS = 8
# Slow enough that every restart meets replies in mid-stream.
REPLY = " ".join(["word"] * 30)
WORDS_PER_SECOND = 30


@pytest.fixture(scope="module")
def replicas(harness):
    with two_of_each(harness) as running:
        yield running
        # pytest shows this when a test fails.
        print(*(gateway.output() for gateway in running.servers["gateway"]))


@pytest.fixture(scope="module")
def url(replicas, tmp_path_factory):
    gateways = [server.address for server in replicas.servers["gateway"]]
    with nginx_before(gateways, tmp_path_factory.mktemp("nginx")) as url:
        yield url


class Load:
    """Clients that never retry, and check at the end that each of their turns was stored."""

    def __init__(self, url, model):
        self.turns = 0
        self.done = False
        self._url = url
        self._script = model.script(Reply([Say(REPLY)], WORDS_PER_SECOND), repeat=True)

    async def client(self):
        async with ChatClient(self._url) as client:
            while not self.done:
                chat, expected = client.chat(), []
                for _ in range(3):
                    reply = await chat.say(self._script.marker)
                    assert reply.text == REPLY
                    expected += [reply.question_id, reply.id]
                    self.turns += 1
                stored = await client.http.get(f"/api/chat/{chat.id}/messages")
                remembered = await chat.thread()
                for response in (stored, remembered):
                    assert response.is_success, response.text
                    assert [message["id"] for message in response.json()["messages"]] == expected
                (await chat.delete()).raise_for_status()

    async def some_more_turns(self):
        target = self.turns + 2 * CLIENTS
        await eventually(lambda: self.turns >= target)


@asynccontextmanager
async def under_load(url, model):
    await wait_until_connected(url)
    load = Load(url, model)
    async with asyncio.TaskGroup() as clients:
        for _ in range(CLIENTS):
            clients.create_task(load.client())
        await load.some_more_turns()
        yield load
        load.done = True
    print(f"{load.turns} turns")


async def test_restarting_each_replica_in_turn_fails_no_request(replicas, url, model):
    async with under_load(url, model) as load:
        for name, servers in replicas.servers.items():
            for server in servers:
                await asyncio.to_thread(stop_together, [server])
                await asyncio.to_thread(start_together, [server])
                # As a rollout does, go on only once the new process is in use.
                if name in BACKENDS:
                    await eventually(lambda server=server: replicas.calls_served_by(server))
                await load.some_more_turns()


async def test_a_new_replica_gets_traffic(replicas, url, model):
    async with under_load(url, model):
        for name in BACKENDS:
            added = await asyncio.to_thread(replicas.add_backend, name)
            assert await eventually(lambda added=added: replicas.calls_served_by(added)) > 0
