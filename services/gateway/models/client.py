"""The gateway's way to its models: find one, then stream from it or ask it once."""

import asyncio
from collections.abc import AsyncGenerator, Sequence

import aiohttp

from threadkeep.common.settings import ConfigurationError
from threadkeep.gateway.config import OperatorConfig
from threadkeep.gateway.errors import InvalidRequest
from threadkeep.gateway.models.catalogue import Model, Offer
from threadkeep.gateway.models.chat import ChatMessage, Output, Text, ToolDefinition
from threadkeep.gateway.models.completions import request_outputs
from threadkeep.gateway.models.config import ModelConfig, ModelSettings, ProviderConfig
from threadkeep.gateway.models.encoding import Request
from threadkeep.gateway.models.errors import ModelError
from threadkeep.gateway.models.provider import Provider

ENVIRONMENT_PROVIDER = "default"


class Models:
    def __init__(
        self, settings: ModelSettings, config: OperatorConfig, session: aiohttp.ClientSession
    ) -> None:
        self.settings = settings
        self.offers: dict[str, Offer] = {}
        self._session = session
        self._default_id = config.default_model or settings.model
        if provider := _environment_provider(settings):
            self.offers[ENVIRONMENT_PROVIDER] = Offer(
                Provider(ENVIRONMENT_PROVIDER, provider, session),
                id_prefix="",
                context_tokens=settings.model_context_tokens,
                asks_provider=True,
            )
        for name, provider in config.providers.items():
            if name in self.offers:
                raise ConfigurationError(
                    f"providers.{name}: THREADKEEP_MODEL_BASE_URL has this name"
                )
            self.offers[name] = self.offer_of(name, provider)

    def offer_of(self, name: str, config: ProviderConfig) -> Offer:
        return Offer(
            Provider(name, config, self._session),
            id_prefix=f"{name}/",
            context_tokens=self.settings.model_context_tokens,
            asks_provider=not config.models,
        )

    async def available(self) -> list[Model]:
        offered = await asyncio.gather(*(offer.models() for offer in self.offers.values()))
        return [model for models in offered for model in models.values()]

    async def resolve(self, model_id: str | None) -> Model:
        """The model of that id, or the default one."""
        wanted = model_id or self._default_id or ""
        offers = [
            offer
            for offer in self.offers.values()
            if not wanted or wanted.startswith(offer.id_prefix)
        ]
        # "groq/llama" is first of all the model "llama" of the provider "groq".
        for offer in sorted(offers, key=lambda offer: bool(wanted) and not offer.id_prefix):
            if model := _pick(offer.known, wanted) or _pick(await offer.models(), wanted):
                return model
            if offer.problem and offer.id_prefix and wanted:
                raise ModelError(offer.problem.message)
        if model_id:
            raise InvalidRequest("model: no such model is on offer. Pick another.")
        if wanted:
            raise ModelError(f"No provider has the default model “{wanted}”. Check its name.")
        problems = (offer.problem.message for offer in offers if offer.problem)
        raise ModelError(next(problems, "No model is configured."))

    def stream(
        self, model: Model, messages: Sequence[ChatMessage], tools: Sequence[ToolDefinition] = ()
    ) -> AsyncGenerator[Output, None]:
        """Closing the generator, or cancelling its reader, cancels the provider's request."""
        return request_outputs(model, Request(messages, stream=True, tools=tools))

    async def complete(self, model: Model, messages: Sequence[ChatMessage], max_tokens: int) -> str:
        """The text of one reply, without its reasoning."""
        outputs = request_outputs(model, Request(messages, stream=False, max_tokens=max_tokens))
        return "".join([output.text async for output in outputs if isinstance(output, Text)])


def _pick(models: dict[str, Model], wanted: str) -> Model | None:
    return models.get(wanted) if wanted else next(iter(models.values()), None)


def _environment_provider(settings: ModelSettings) -> ProviderConfig | None:
    if settings.model_base_url is None:
        return None
    named = [ModelConfig(name=settings.model, tools=settings.model_tools)] if settings.model else []
    return ProviderConfig(
        base_url=settings.model_base_url, api_key=settings.model_api_key, models=named
    )
