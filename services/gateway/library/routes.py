"""What the composer's `@` and `/` pickers list."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import APIRouter, FastAPI, Query

from threadkeep.gateway.auth.dependencies import Caller
from threadkeep.gateway.context import CurrentGateway, gateway_of
from threadkeep.gateway.errors import NotFound
from threadkeep.gateway.library.errors import LibraryError
from threadkeep.gateway.library.library import open_library
from threadkeep.gateway.library.schemas import LibraryCatalogue, ResourceList, ResourcePreview
from threadkeep.gateway.tools.toolbox import Toolbox


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    gateway = gateway_of(app)
    async with open_library(gateway.config) as gateway.library:
        gateway.toolbox = Toolbox(gateway.library)
        yield


router = APIRouter(prefix="/api/library", tags=["library"], lifespan=_lifespan)


@router.get("")
async def read_catalogue(gateway: CurrentGateway, _: Caller) -> LibraryCatalogue:
    library = gateway.library
    return LibraryCatalogue.model_validate(
        {
            "prompts": library.prompts.offers(),
            "skills": library.skills.values(),
            "agents": library.agents.values(),
            "mcpServers": library.servers.values(),
        }
    )


@router.get("/resources")
async def search_resources(
    gateway: CurrentGateway, _: Caller, q: Annotated[str, Query(max_length=200)] = ""
) -> ResourceList:
    """The first 50 resources that have every word of `q` in their name or address."""
    return ResourceList.model_validate({"resources": await gateway.library.resources.search(q)})


@router.get("/resources/preview")
async def preview_resource(gateway: CurrentGateway, _: Caller, uri: str) -> ResourcePreview:
    try:
        resource = await gateway.library.resources.read(uri)
    except LibraryError as error:
        raise NotFound(str(error)) from error
    return ResourcePreview(preview=resource.preview)
