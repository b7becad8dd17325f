"""Everything that the operator has made available, in one object."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

from threadkeep.gateway.library.config import LibraryConfig
from threadkeep.gateway.library.definitions import Agent, Skill, Template, load_definitions
from threadkeep.gateway.library.errors import LibraryError
from threadkeep.gateway.library.mcp_server import McpServer
from threadkeep.gateway.library.prompts import Prompts
from threadkeep.gateway.library.resources import Resources

# Long enough for a healthy server, so the first chat has its tools; a slow one joins later.
_STARTUP_WAIT_SECONDS = 5

_Named = TypeVar("_Named")


class Library:
    def __init__(self, config: LibraryConfig) -> None:
        self.servers = {
            name: McpServer(name, server)
            for name, server in config.mcp_servers.items()
            if not server.disabled
        }
        self.resources = Resources(config.resource_folders, self.servers)
        self.prompts = Prompts(load_definitions(Template, config.prompt_folders), self.servers)
        self.skills = load_definitions(Skill, config.skill_folders)
        self.agents = load_definitions(Agent, config.agent_folders)

    def skill(self, name: str) -> Skill:
        return _find("skill", name, self.skills)

    def agent(self, name: str) -> Agent:
        return _find("agent", name, self.agents)

    async def servers_tried(self) -> None:
        """Returns once every MCP server has connected or failed at least once."""
        for server in self.servers.values():
            await server.tried_once.wait()


def _find(kind: str, name: str, known: Mapping[str, _Named]) -> _Named:
    if name not in known:
        raise LibraryError(f"There is no {kind} named {name}.")
    return known[name]


@asynccontextmanager
async def open_library(config: LibraryConfig) -> AsyncIterator[Library]:
    library = Library(config)
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(library.servers_tried(), _STARTUP_WAIT_SECONDS)
        yield library
    finally:
        await asyncio.gather(*(server.close() for server in library.servers.values()))
