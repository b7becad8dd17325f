"""List, test, add and remove providers."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI
from pydantic import ValidationError

from threadkeep.common.settings import ConfigurationError
from threadkeep.gateway.auth.dependencies import BrowserCaller
from threadkeep.gateway.context import CurrentGateway, Gateway, gateway_of
from threadkeep.gateway.errors import Forbidden, InvalidRequest, NotFound
from threadkeep.gateway.providers.connection import count_working_models
from threadkeep.gateway.providers.saved import editable_providers_file, read_saved, write_saved
from threadkeep.gateway.providers.schemas import (
    Connection,
    NewProvider,
    ProviderEntry,
    ProviderList,
)
from threadkeep.gateway.schema import describe_problems


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    models = gateway_of(app).models
    if path := models.settings.providers_file:
        try:
            for name, config in read_saved(path).items():
                models.offers.setdefault(name, models.offer_of(name, config))
        except ValidationError as error:
            raise ConfigurationError(f"{path}: {describe_problems(error.errors())}") from None
    yield


async def _providers_file(gateway: CurrentGateway, _: BrowserCaller) -> Path:
    if path := editable_providers_file(gateway):
        return path
    raise Forbidden("On this server, only the operator sets providers.")


ProvidersFile = Annotated[Path, Depends(_providers_file)]

router = APIRouter(prefix="/api/providers", tags=["providers"], lifespan=_lifespan)


@router.get("")
async def list_providers(gateway: CurrentGateway, path: ProvidersFile) -> ProviderList:
    return _listing(gateway, path)


@router.post("/test")
async def try_provider(gateway: CurrentGateway, _: ProvidersFile, body: NewProvider) -> Connection:
    """Saves nothing. A failure is a 424 that says whether the key, URL or model is wrong."""
    offer = gateway.models.offer_of(body.name, body.to_config())
    return Connection(model_count=await count_working_models(gateway.models, offer))


@router.post("")
async def add_provider(
    gateway: CurrentGateway, path: ProvidersFile, body: NewProvider
) -> ProviderList:
    """Tests it first. There is no edit, so a saved key can never be sent to another URL."""
    models, config = gateway.models, body.to_config()
    offer = models.offer_of(body.name, config)
    await count_working_models(models, offer)
    if body.name in models.offers:
        raise InvalidRequest("name: there is already a provider of this name.")
    write_saved(path, read_saved(path) | {body.name: config})
    models.offers[body.name] = offer
    return _listing(gateway, path)


@router.delete("/{name}")
async def remove_provider(gateway: CurrentGateway, path: ProvidersFile, name: str) -> ProviderList:
    saved = read_saved(path)
    if not saved.pop(name, None):
        raise NotFound("No provider of this name was added from the page.")
    write_saved(path, saved)
    gateway.models.offers.pop(name, None)
    return _listing(gateway, path)


def _listing(gateway: Gateway, path: Path) -> ProviderList:
    saved = read_saved(path)
    entries = [
        ProviderEntry(
            name=name,
            host=str(offer.provider.config.base_url.host),
            has_key=bool(offer.provider.config.api_key),
            is_removable=name in saved,
        )
        for name, offer in gateway.models.offers.items()
    ]
    return ProviderList(providers=entries)
