"""Getting in, managing credentials, and leaving."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import APIRouter, FastAPI, Path, Request, Response
from starlette.responses import RedirectResponse

from threadkeep.gateway.auth import admission, credentials, linking, schemas, sign_in
from threadkeep.gateway.auth.dependencies import BrowserCaller
from threadkeep.gateway.auth.identity import CREDENTIALS_CHANGED, IdentityCache, announce_change
from threadkeep.gateway.context import CurrentGateway, gateway_of
from threadkeep.gateway.conversations.deletion import delete_marked
from threadkeep.gateway.schema import Id
from threadkeep.gateway.security.settings import AccessSettings
from threadkeep.protos.registry.v1 import registry_pb2 as pb


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    gateway = gateway_of(app)
    gateway.access = AccessSettings.load()
    gateway.identities = IdentityCache()
    gateway.sign_in_provider = sign_in.open_provider(gateway.access)
    with gateway.bus.subscribe(CREDENTIALS_CHANGED, gateway.identities.forget_owner):
        yield


router = APIRouter(prefix="/api/auth", tags=["identity"], lifespan=_lifespan)


@router.get("/methods")
async def list_methods(gateway: CurrentGateway) -> schemas.Methods:
    return schemas.Methods(
        sign_in=gateway.access.oidc_issuer is not None,
        access_code=gateway.access.access_code is not None,
        anonymous=not gateway.access.requires_sign_in,
    )


@router.post("/access", status_code=204)
async def enter_access_code(
    body: schemas.Code, request: Request, response: Response, gateway: CurrentGateway
) -> None:
    """Exchanges the operator's access code for an anonymous identity."""
    await admission.admit_by_code(gateway, request, response, body.code)


@router.post("/redeem", status_code=204)
async def redeem_code(
    body: schemas.Code, request: Request, response: Response, gateway: CurrentGateway
) -> None:
    """Joins the owner of a link code or recovery key. Both sides' chats are kept."""
    await linking.redeem(gateway, request, response, body.code)


@router.get("/sign-in", status_code=303, response_class=RedirectResponse)
async def begin_sign_in(request: Request, gateway: CurrentGateway) -> Response:
    """Sends the browser to the OpenID Connect provider."""
    return await sign_in.begin(gateway, request)


@router.get("/callback", status_code=303, response_class=RedirectResponse)
async def finish_sign_in(
    request: Request, gateway: CurrentGateway, state: str = "", code: str = ""
) -> Response:
    """Where the provider sends it back. The browser's anonymous chats move to the account."""
    return await sign_in.finish(gateway, request, state, code)


@router.post("/sign-out", status_code=204)
async def sign_out(request: Request, response: Response, gateway: CurrentGateway) -> None:
    """Revokes this browser's cookie and removes it."""
    await sign_in.sign_out(gateway, request, response)


@router.get("/credentials")
async def list_credentials(caller: BrowserCaller, gateway: CurrentGateway) -> schemas.Credentials:
    return await credentials.list_credentials(gateway, caller)


@router.delete("/credentials/{credentialId}", status_code=204)
async def revoke_credential(
    credential_id: Annotated[Id, Path(alias="credentialId")],
    caller: BrowserCaller,
    gateway: CurrentGateway,
) -> None:
    """Revokes a device, token or recovery key."""
    await credentials.revoke(gateway, caller.owner_id, credential_id)


@router.post("/link-code")
async def create_link_code(
    request: Request, caller: BrowserCaller, gateway: CurrentGateway
) -> schemas.LinkCode:
    """A code that adds one device. It replaces the previous code."""
    return await credentials.issue_link_code(gateway, caller, request)


@router.post("/recovery-key")
async def create_recovery_key(
    caller: BrowserCaller, gateway: CurrentGateway
) -> schemas.RecoveryKey:
    """A key that restores access after cookies are cleared. It replaces the previous key."""
    return await credentials.issue_recovery_key(gateway, caller)


@router.post("/tokens")
async def create_token(
    body: schemas.NewToken, caller: BrowserCaller, gateway: CurrentGateway
) -> schemas.IssuedToken:
    """A token for scripts, which send it as `Authorization: Bearer TOKEN`."""
    return await credentials.issue_token(gateway, caller, body)


@router.delete("/data", status_code=204)
async def delete_all_data(caller: BrowserCaller, gateway: CurrentGateway) -> None:
    """Deletes every conversation, preference, token and key. The sweep finishes after a 503."""
    await gateway.registry.EraseOwner(pb.EraseOwnerRequest(owner_id=caller.owner_id))
    announce_change(gateway, caller.owner_id)
    await delete_marked(gateway, caller.owner_id)
