"""Puts the gateway's features together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from pathlib import Path

from fastapi import FastAPI
from starlette.middleware.gzip import GZipMiddleware

from threadkeep.gateway import probes
from threadkeep.gateway.context import open_gateway
from threadkeep.gateway.errors import ErrorBody, add_error_handlers
from threadkeep.gateway.observation import Observation
from threadkeep.gateway.page import Page
from threadkeep.gateway.settings import GatewaySettings

FIRST = ("limits", "security", "auth", "models", "tools", "library")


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
    add_error_handlers(app)
    app.add_middleware(GZipMiddleware, minimum_size=1000, compresslevel=1)
    found = sorted(path.parent.name for path in Path(__file__).parent.glob("*/routes.py"))
    for name in sorted(found, key=lambda n: FIRST.index(n) if n in FIRST else 50 + (n == "runs")):
        feature = import_module(f"threadkeep.gateway.{name}.routes")
        if hasattr(feature, "router"):
            app.include_router(feature.router)
        if hasattr(feature, "install"):
            feature.install(app)
    app.include_router(probes.router)
    app.add_middleware(Observation)
    app.router.default = Page()
    return app
