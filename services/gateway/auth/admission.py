"""Decides who is let in, and gives a newcomer an identity."""

import hmac

from starlette.requests import HTTPConnection
from starlette.responses import Response

from threadkeep.gateway.auth.cookies import new_device, read_cookie, write_cookie
from threadkeep.gateway.auth.identity import Identity, bearer_token, identify
from threadkeep.gateway.auth.secrets import digest, new_cookie
from threadkeep.gateway.context import Gateway
from threadkeep.gateway.errors import Forbidden, Unauthenticated
from threadkeep.protos.registry.v1 import registry_pb2 as pb


def client_address(connection: HTTPConnection) -> str:
    return connection.client.host if connection.client else ""


async def authenticate(gateway: Gateway, connection: HTTPConnection) -> Identity | None:
    """Who is calling, if it is someone whom this server lets in. Counts against their rate."""
    secret = bearer_token(connection) or read_cookie(gateway, connection)
    caller = await identify(gateway, secret, client_address(connection))
    if caller is None or (gateway.access.requires_sign_in and not caller.is_signed_in):
        return None
    gateway.limits.requests.spend(caller.owner_id)
    return caller


async def admit(gateway: Gateway, connection: HTTPConnection, response: Response) -> Identity:
    """Renews a known browser's cookie, or issues one where anyone is welcome."""
    caller = await authenticate(gateway, connection)
    has_token = bearer_token(connection) is not None
    if caller is None:
        if has_token or not gateway.access.admits_anyone:
            raise Unauthenticated
        return await _create_owner(gateway, connection, response)
    if not has_token and (cookie := read_cookie(gateway, connection)):
        write_cookie(gateway, connection, response, cookie)
    return caller


async def admit_by_code(
    gateway: Gateway, connection: HTTPConnection, response: Response, code: str
) -> None:
    gateway.limits.code_attempts.spend(client_address(connection))
    expected = gateway.access.access_code
    if not (expected and hmac.compare_digest(digest(code), digest(expected.get_secret_value()))):
        raise Forbidden("That is not the access code.")
    if await current_browser(gateway, connection) is None:
        await _create_owner(gateway, connection, response)


async def current_browser(gateway: Gateway, connection: HTTPConnection) -> Identity | None:
    """Whose cookie this is, for a route that replaces it. An expired one is nobody's."""
    try:
        caller = await identify(
            gateway, read_cookie(gateway, connection), client_address(connection)
        )
    except Unauthenticated:
        return None
    return caller if caller and caller.is_device else None


async def _create_owner(
    gateway: Gateway, connection: HTTPConnection, response: Response
) -> Identity:
    gateway.limits.new_owners.spend(client_address(connection))
    cookie = new_cookie()
    created = await gateway.registry.CreateOwner(
        pb.CreateOwnerRequest(device=new_device(connection, cookie))
    )
    write_cookie(gateway, connection, response, cookie)
    return Identity.of(created.identity)
