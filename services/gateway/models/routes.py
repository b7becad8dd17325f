"""The list of models, for the picker."""

import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Annotated

from fastapi import APIRouter, FastAPI, Header, Response

from threadkeep.gateway.auth.dependencies import Caller
from threadkeep.gateway.config import load_config
from threadkeep.gateway.context import CurrentGateway, gateway_of
from threadkeep.gateway.models.client import Models
from threadkeep.gateway.models.config import ModelSettings
from threadkeep.gateway.models.errors import ModelError
from threadkeep.gateway.models.provider import open_session
from threadkeep.gateway.models.schemas import ModelEntry, ModelList
from threadkeep.gateway.providers.saved import editable_providers_file


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    gateway, settings = gateway_of(app), ModelSettings.load()
    gateway.config = load_config()
    async with open_session(settings.model_timeout_seconds) as session:
        gateway.models = Models(settings, gateway.config, session)
        yield


router = APIRouter(tags=["models"], lifespan=_lifespan)


@router.get("/api/models", response_model=ModelList)
async def list_models(
    gateway: CurrentGateway, _: Caller, if_none_match: Annotated[str | None, Header()] = None
) -> Response:
    """The models on offer. A provider that cannot be reached is left out."""
    entries = [
        ModelEntry(id=m.id, name=m.name, provider=m.provider.name, context_tokens=m.context_tokens)
        for m in await gateway.models.available()
    ]
    can_add = editable_providers_file(gateway) is not None
    listing = ModelList(models=entries, default_model=None, can_add_providers=can_add)
    with suppress(ModelError):
        listing.default_model = (await gateway.models.resolve(None)).id
    body = listing.model_dump_json().encode()
    tag = f'W/"{hashlib.blake2s(body, digest_size=8).hexdigest()}"'
    headers = {"ETag": tag, "Cache-Control": "private, no-cache"}
    if if_none_match == tag:
        return Response(status_code=304, headers=headers)
    return Response(body, media_type="application/json", headers=headers)
