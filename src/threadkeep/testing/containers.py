"""testcontainers classes for PostgreSQL, Redis and Threadkeep's own images.

Each keeps its address when it is stopped and started, so a test can stage an outage.
"""

import os
import socket
import tempfile
import time
from collections.abc import Mapping
from typing import Any, Self

from docker.errors import DockerException
from testcontainers.core.container import DockerContainer
from testcontainers.core.docker_client import DockerClient

from threadkeep.local.address import Address, free_address
from threadkeep.local.errors import LaunchError
from threadkeep.local.postgres import ADMIN, admin_url
from threadkeep.local.process import POLL_SECONDS, START_SECONDS, STOP_SECONDS
from threadkeep.local.valkey import redis_url

POSTGRES_IMAGE = os.environ.get("THREADKEEP_TEST_POSTGRES_IMAGE", "postgres:18")
REDIS_IMAGE = os.environ.get("THREADKEEP_TEST_REDIS_IMAGE", "valkey/valkey:9")


def engine_answers() -> bool:
    try:
        return bool(DockerClient(timeout=5).client.ping())
    except (DockerException, OSError):
        return False


class RestartableContainer(DockerContainer):
    stop_signal = "SIGTERM"

    def __init__(self, image: str, address: Address, **options: Any) -> None:
        super().__init__(image, **options)
        self.address = address

    def start(self) -> Self:
        self.spawn()
        self.wait_until_ready()
        return self

    @property
    def running(self) -> bool:
        self.reload()
        return self.status in ("running", "paused")

    @property
    def pid(self) -> int | None:
        return int(self.get_wrapped_container().attrs["State"]["Pid"]) if self.running else None

    def spawn(self) -> None:
        if self.status == "not_started":
            super().start()
        elif not self.running:
            self.get_wrapped_container().start()

    def serves(self) -> bool:
        return self.address.accepts_connections()

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while self.running and time.monotonic() < deadline:
            if self.serves():
                return
            time.sleep(POLL_SECONDS)
        raise LaunchError(f"{self.image} failed to start:\n{self.output()}")

    def ask_to_stop(self) -> None:
        self._signal(self.stop_signal)

    def wait_until_stopped(self) -> None:
        self.get_wrapped_container().wait(timeout=STOP_SECONDS)

    def kill(self) -> None:
        self._signal("SIGKILL")
        self.wait_until_stopped()

    def freeze(self) -> None:
        self.get_wrapped_container().pause()

    def thaw(self) -> None:
        self.reload()
        if self.status == "paused":
            self.get_wrapped_container().unpause()

    def output(self) -> str:
        return str(self.get_wrapped_container().logs().decode(errors="replace"))

    def close(self) -> None:
        self.thaw()
        if self.running:
            self.kill()
        self.stop()

    def _signal(self, name: str) -> None:
        self.thaw()
        if self.running:
            self.get_wrapped_container().kill(name)


class PostgresContainer(RestartableContainer):
    stop_signal = "SIGINT"

    def __init__(self, password: str, settings: Mapping[str, str]) -> None:
        super().__init__(POSTGRES_IMAGE, free_address(), env={"POSTGRES_PASSWORD": password})
        self.with_command(["postgres", *(f"--{name}={value}" for name, value in settings.items())])
        self.with_bind_ports(5432, self.address.port)
        self.url = admin_url(self.address, password)

    def serves(self) -> bool:
        # Over TCP, which the image's temporary first-start server does not listen on.
        return bool(self.exec(["pg_isready", "-h", "127.0.0.1", "-U", ADMIN]).exit_code == 0)


class RedisContainer(RestartableContainer):
    def __init__(self, password: str) -> None:
        super().__init__(REDIS_IMAGE, free_address())
        self.with_command(["valkey-server", "--save", "", "--requirepass", password])
        self.with_bind_ports(6379, self.address.port)
        self.url = redis_url(self.address, password)

    def serves(self) -> bool:
        # The engine accepts connections to a published port before the server does.
        try:
            with socket.create_connection((self.address.host, self.address.port), 1) as connection:
                connection.sendall(b"PING\r\n")
                return bool(connection.recv(1))
        except OSError:
            return False


class ServiceContainer(RestartableContainer):
    """One of Threadkeep's images, on a read-only file system and with no capabilities.

    It shares the test's network, user and temporary folder, so that an address or a file in `env`
    means the same inside. THREADKEEP_TEST_MOUNTS lists more paths to share.
    """

    def __init__(self, image: str, address: Address, env: Mapping[str, str]) -> None:
        scratch = tempfile.gettempdir()
        shared = filter(None, os.environ.get("THREADKEEP_TEST_MOUNTS", "").split(os.pathsep))
        super().__init__(
            image,
            address,
            env=dict(env),
            volumes=[(scratch, scratch, "rw"), *((path, path, "ro") for path in shared)],
            user=str(os.getuid()),
            network_mode="host",
            read_only=True,
            cap_drop=["ALL"],
        )
