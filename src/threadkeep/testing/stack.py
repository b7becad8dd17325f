"""A running set of services that a test can use, break and put right."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from threadkeep.local.errors import LaunchError
from threadkeep.local.process import POLL_SECONDS, START_SECONDS
from threadkeep.local.server import Server, start_together, stop_together
from threadkeep.local.services import Wiring, connections_of
from threadkeep.testing.databases import Database
from threadkeep.testing.model import ScriptedModel


@dataclass(eq=False)
class Stack:
    """Servers go by name: `gateway`, `gateway-2`, ..., each back end, `postgres` and `redis`."""

    servers: Mapping[str, Server]
    wiring: Wiring
    database: Database
    model: ScriptedModel
    _frozen: set[str] = field(default_factory=set, init=False)

    @property
    def url(self) -> str:
        return self.gateway_urls[0]

    @property
    def gateway_urls(self) -> list[str]:
        return [f"http://{self.target(name)}" for name in self._gateways]

    @property
    def token(self) -> str:
        return self.wiring.token

    @property
    def redis_url(self) -> str:
        return self.wiring.redis_url

    @property
    def env(self) -> dict[str, str]:
        """What `threadkeep env` would export."""
        gateway = {"THREADKEEP_URL": self.url} if self._gateways else {}
        return {**gateway, **self.wiring.client_env()}

    def target(self, name: str) -> str:
        return str(self.servers[name].address)

    def database_url(self, service: str | None = None) -> str:
        """With that service's role, or else the administrator's, who sees every schema."""
        return self.database.service_urls[service] if service else self.database.admin_url

    def pid(self, name: str) -> int | None:
        return self.servers[name].pid

    def logs(self, name: str) -> str:
        return self.servers[name].output()

    def stop(self, name: str) -> None:
        """Stops it gracefully and waits until it has gone."""
        stop_together([self.servers[name]])

    def kill(self, name: str) -> None:
        self.servers[name].kill()

    def freeze(self, name: str) -> None:
        self._frozen.add(name)
        self.servers[name].freeze()

    def thaw(self, name: str) -> None:
        self.start(name)

    def start(self, *names: str) -> None:
        """Returns once they serve and every gateway has connected to them."""
        for name in self._frozen.intersection(names):
            self.servers[name].thaw()
            self._frozen.remove(name)
        start_together(self.servers[name] for name in names)
        self._wait_for_connections()

    def restore(self) -> None:
        """Undoes every stop, kill and freeze."""
        if broken := self.servers.keys() - self._healthy():
            self.start(*broken)

    def close(self) -> None:
        self.servers["postgres"].thaw()
        for name, server in self.servers.items():
            # PostgreSQL is shared with other stacks.
            if name != "postgres":
                server.close()

    @property
    def _gateways(self) -> list[str]:
        return [name for name in self.servers if name.startswith("gateway")]

    def _healthy(self) -> set[str]:
        return {name for name, server in self.servers.items() if server.running} - self._frozen

    def _wait_for_connections(self) -> None:
        healthy = self._healthy()
        wanted = healthy & {*self.wiring.backends, "redis"}
        deadline = time.monotonic() + START_SECONDS
        for gateway in healthy.intersection(self._gateways):
            while missing := wanted - connections_of(self.servers[gateway].address):
                if time.monotonic() > deadline:
                    raise LaunchError(f"{gateway} did not connect to {', '.join(missing)}")
                time.sleep(POLL_SECONDS)
