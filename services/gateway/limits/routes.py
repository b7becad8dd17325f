"""Puts the limits in place."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, FastAPI

from threadkeep.gateway.auth.dependencies import require_caller
from threadkeep.gateway.context import gateway_of
from threadkeep.gateway.limits.bodies import BodyLimits
from threadkeep.gateway.limits.checks import Limits
from threadkeep.gateway.limits.settings import LimitSettings


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    gateway = gateway_of(app)
    gateway.limits = Limits(LimitSettings.load())
    gateway.tasks.spawn(gateway.limits.share_forever(gateway.bus))
    yield


router = APIRouter(lifespan=_lifespan)


def install(app: FastAPI) -> None:
    app.add_middleware(BodyLimits, limits=LimitSettings.load(), require_caller=require_caller)
