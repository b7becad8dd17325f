"""Brings a browser to an existing owner, by a link code or a recovery key."""

from collections.abc import Sequence
from contextlib import suppress

from starlette.requests import HTTPConnection
from starlette.responses import Response

from threadkeep.gateway.auth.admission import client_address, current_browser
from threadkeep.gateway.auth.cookies import new_device, read_cookie, write_cookie
from threadkeep.gateway.auth.identity import Identity, announce_change
from threadkeep.gateway.auth.secrets import code_digest, new_cookie
from threadkeep.gateway.context import Gateway
from threadkeep.gateway.conversations.moves import merged_topic, move_into
from threadkeep.gateway.errors import Forbidden, NotFound, Unavailable
from threadkeep.gateway.hints.publish import publish_hint
from threadkeep.protos.registry.v1 import registry_pb2 as pb


async def redeem(
    gateway: Gateway, connection: HTTPConnection, response: Response, code: str
) -> None:
    if gateway.access.requires_sign_in:
        raise Forbidden("This server is used by signing in.")
    gateway.limits.code_attempts.spend(client_address(connection))
    current = await current_browser(gateway, connection)
    # A known browser keeps its cookie, so losing this reply loses nothing.
    cookie = (current and read_cookie(gateway, connection)) or new_cookie()
    try:
        joined = await gateway.registry.RedeemCredential(
            pb.RedeemCredentialRequest(
                secret_hash=code_digest(code),
                device=new_device(connection, cookie),
                current_owner_id=current.owner_id if current else None,
            )
        )
    except NotFound:
        raise Forbidden("That code or key is wrong, used or expired.") from None
    write_cookie(gateway, connection, response, cookie)
    await follow_merge(gateway, current, joined.identity.owner.id, joined.moving_owner_ids)


async def follow_merge(
    gateway: Gateway, previous: Identity | None, owner_id: str, moving_owner_ids: Sequence[str]
) -> None:
    """The Registry has merged, so this cannot fail: the sweep finishes what an outage leaves."""
    if previous:
        announce_change(gateway, previous.owner_id)
    with suppress(Unavailable):
        await move_into(gateway, owner_id, moving_owner_ids)
    if previous and previous.owner_id in moving_owner_ids:
        gateway.bus.publish(merged_topic(previous.owner_id), owner_id)
    publish_hint(gateway, owner_id, None)
