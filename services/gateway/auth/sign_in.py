"""Signing in and out. Both ends of a sign-in are navigations, so failures are redirects too."""

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import structlog
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from threadkeep.gateway.auth.admission import current_browser
from threadkeep.gateway.auth.attempts import Attempt, SignInFailed
from threadkeep.gateway.auth.cookies import new_device, read_cookie, write_cookie
from threadkeep.gateway.auth.credentials import revoke
from threadkeep.gateway.auth.identity import Identity
from threadkeep.gateway.auth.linking import follow_merge
from threadkeep.gateway.auth.secrets import new_cookie
from threadkeep.gateway.context import Gateway
from threadkeep.gateway.errors import ApiError, NotFound, RegistryUnavailable
from threadkeep.gateway.security.settings import AccessSettings
from threadkeep.protos.registry.v1 import registry_pb2 as pb

if TYPE_CHECKING:
    from threadkeep.gateway.auth.oidc import Provider

ATTEMPT_COOKIE = "-sign-in"
ATTEMPT_SECONDS = 15 * 60
# The provider's own session outlives ours. This makes it ask who the next person is.
SIGNED_OUT_COOKIE = "-signed-out"

log = structlog.get_logger()


def open_provider(access: AccessSettings) -> "Provider | None":
    if access.oidc_issuer is None:
        return None
    if not (access.oidc_allowed_domains or access.oidc_allowed_groups):
        log.warning("sign-in has no allow-list: every account at the provider gets in")
    from threadkeep.gateway.auth.oidc import Provider

    return Provider(access.oidc_issuer, access)


def is_allowed(access: AccessSettings, claims: Mapping[str, Any]) -> bool:
    """Either list admits. Anyone can claim an address, so it counts only when verified."""
    if not (access.oidc_allowed_domains or access.oidc_allowed_groups):
        return True
    domain = str(claims.get("email", "")).rpartition("@")[2].lower()
    if claims.get("email_verified") is True and domain in map(
        str.lower, access.oidc_allowed_domains
    ):
        return True
    groups = claims.get(access.oidc_groups_claim)
    memberships = groups if isinstance(groups, list) else [groups]
    return any(group in access.oidc_allowed_groups for group in memberships)


async def begin(gateway: Gateway, request: Request) -> Response:
    attempt = Attempt.new()
    was_signed_out = read_cookie(gateway, request, SIGNED_OUT_COOKIE) is not None
    try:
        url = await _provider(gateway).authorization_url(
            _callback(gateway, request), attempt, ask_again=was_signed_out
        )
    except SignInFailed as failure:
        return _to_page(failure.reason)
    response = RedirectResponse(url, 303)
    write_cookie(
        gateway, request, response, attempt.cookie(), suffix=ATTEMPT_COOKIE, seconds=ATTEMPT_SECONDS
    )
    return response


async def finish(gateway: Gateway, request: Request, state: str, code: str) -> Response:
    provider = _provider(gateway)
    try:
        attempt = Attempt.resume(read_cookie(gateway, request, ATTEMPT_COOKIE) or "", state)
        if not code:
            raise SignInFailed("failed")
        claims = await provider.verified_claims(_callback(gateway, request), attempt, code)
        if not is_allowed(gateway.access, claims):
            raise SignInFailed("not-allowed")
        cookie = await _enter_account(gateway, request, claims)
    except SignInFailed as failure:
        return _to_page(failure.reason)
    except ApiError:
        return _to_page("failed")
    response = RedirectResponse("/", 303)
    write_cookie(gateway, request, response, cookie)
    for suffix in (ATTEMPT_COOKIE, SIGNED_OUT_COOKIE):
        write_cookie(gateway, request, response, "", suffix=suffix, seconds=0)
    return response


async def sign_out(gateway: Gateway, request: Request, response: Response) -> None:
    # An outage must not leave the next person signed in, so the cookie goes in any case.
    with suppress(RegistryUnavailable):
        if caller := await current_browser(gateway, request):
            await _revoke_device(gateway, caller)
    write_cookie(gateway, request, response, "", seconds=0)
    if gateway.sign_in_provider:
        write_cookie(gateway, request, response, "1", suffix=SIGNED_OUT_COOKIE)


async def _enter_account(gateway: Gateway, request: Request, claims: Mapping[str, Any]) -> str:
    """Returns a new cookie: one that was known before the sign-in must not gain the account."""
    previous = await current_browser(gateway, request)
    cookie = new_cookie()
    entered = await gateway.registry.SignIn(
        pb.SignInRequest(
            issuer=claims["iss"],
            subject=str(claims["sub"]),
            email=str(claims.get("email") or ""),
            device=new_device(request, cookie, gateway.access.sign_in_seconds),
            current_owner_id=previous.owner_id if previous else None,
        )
    )
    await follow_merge(gateway, previous, entered.identity.owner.id, entered.moving_owner_ids)
    if previous and previous.is_signed_in:
        await _revoke_device(gateway, previous)
    return cookie


async def _revoke_device(gateway: Gateway, caller: Identity) -> None:
    with suppress(NotFound):
        await revoke(gateway, caller.owner_id, caller.credential_id)


def _provider(gateway: Gateway) -> "Provider":
    provider: Provider | None = gateway.sign_in_provider
    if provider is None:
        raise NotFound("This server has no sign-in provider.")
    return provider


def _callback(gateway: Gateway, request: Request) -> str:
    origin = gateway.access.public_origin or str(request.base_url).removesuffix("/")
    return f"{origin}/api/auth/callback"


def _to_page(problem: str) -> Response:
    return RedirectResponse(f"/#sign-in-error={problem}", 303)
