"""Two replicas of every service, with PostgreSQL and Redis, each behind a relay."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import dataclass

from tests.soak.relay import Relay
from threadkeep.local.address import free_address
from threadkeep.local.server import Server, start_together
from threadkeep.local.services import BACKENDS

REPLICAS = (1, 2)


@dataclass
class Part:
    server: Server
    relay: Relay

    async def restore(self):
        self.server.thaw()
        await asyncio.to_thread(start_together, [self.server])
        await self.relay.open()


class Cluster:
    """`stack` is the test's own way in, past the relays. Its gateway is left stopped."""

    def __init__(self, harness, stack):
        self.stack = stack
        self.parts = {}
        postgres = self._add("postgres", stack.servers["postgres"])
        redis = self._add("redis", stack.servers["redis"])
        token = {"THREADKEEP_SERVICE_TOKEN": stack.token}
        gateway = token | harness.gateway_defaults()
        gateway["THREADKEEP_REDIS_URL"] = _through(redis, stack.redis_url)
        for name in BACKENDS:
            env = token | {"THREADKEEP_DATABASE_URL": _through(postgres, stack.database_url(name))}
            relays = ",".join(str(part.relay.address) for part in self._serve(harness, name, env))
            gateway[f"THREADKEEP_{name.upper()}_TARGET"] = f"ipv4:{relays}"
        self.gateways = self._serve(harness, "gateway", gateway)

    @property
    def urls(self):
        return [f"http://{part.relay.address}" for part in self.gateways]

    def _add(self, name, server):
        self.parts[name] = Part(server, Relay(server.address))
        return self.parts[name]

    def _serve(self, harness, name, env):
        def replica(number):
            address = free_address()
            server = harness.service(name, address, env | {"THREADKEEP_LISTEN": str(address)})
            return self._add(f"{name}-{number}", server)

        return [replica(number) for number in REPLICAS]


def _through(part, url):
    return url.replace(str(part.server.address), str(part.relay.address))


@asynccontextmanager
async def running_cluster(harness):
    with harness.stack() as stack:
        for name in ("gateway", *BACKENDS):
            stack.kill(name)
        cluster = Cluster(harness, stack)
        try:
            await asyncio.gather(*(part.restore() for part in cluster.parts.values()))
            yield cluster
        finally:
            for name, part in cluster.parts.items():
                await part.relay.close()
                if name not in stack.servers:
                    part.server.close()
