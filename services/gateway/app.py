"""Puts the gateway's features together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI

from threadkeep.gateway import probes
from threadkeep.gateway.attachments import routes as attachments
from threadkeep.gateway.auth import routes as auth
from threadkeep.gateway.compression import Compression
from threadkeep.gateway.context import open_gateway
from threadkeep.gateway.conversations import routes as conversations
from threadkeep.gateway.errors import ErrorBody, add_error_handlers
from threadkeep.gateway.hints import routes as hints
from threadkeep.gateway.library import routes as library
from threadkeep.gateway.limits import routes as limits
from threadkeep.gateway.memory import routes as memory
from threadkeep.gateway.models import routes as models
from threadkeep.gateway.observation import Observation
from threadkeep.gateway.page import Page
from threadkeep.gateway.providers import routes as providers
from threadkeep.gateway.runs import routes as runs
from threadkeep.gateway.search import routes as search
from threadkeep.gateway.security import routes as security
from threadkeep.gateway.settings import GatewaySettings
from threadkeep.gateway.sync import routes as sync
from threadkeep.gateway.transfer import routes as transfer

# Lifespans start in this order and stop in reverse, so running replies finish while all else works.
FEATURES = (
    limits,
    auth,
    models,
    library,
    conversations,
    memory,
    sync,
    hints,
    search,
    attachments,
    transfer,
    providers,
    runs,
    probes,
)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    async with open_gateway(GatewaySettings.load()) as app.state.gateway:
        yield


def create_app() -> FastAPI:
    app = FastAPI(
        title="Threadkeep",
        version="1",
        lifespan=_lifespan,
        docs_url=None,
        redoc_url=None,
        responses={"default": {"model": ErrorBody, "description": "An error"}},
    )
    for feature in FEATURES:
        app.include_router(feature.router)
    app.router.default = Page()
    add_error_handlers(app)
    conversations.install(app)

    # From the innermost to the outermost.
    app.add_middleware(Compression)
    limits.install(app)
    security.install(app)
    app.add_middleware(Observation)
    return app
