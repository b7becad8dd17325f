"""What a route declares in order to know its caller. They work on WebSocket routes too."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection

from threadkeep.gateway.auth.admission import authenticate
from threadkeep.gateway.auth.identity import Identity
from threadkeep.gateway.context import gateway_of
from threadkeep.gateway.errors import Conflict, Forbidden, Unauthenticated

# The owner whose data the page holds. It keeps a stale tab from writing into someone else's chats.
OWNER_STAMP_HEADER = "x-threadkeep-owner"


async def require_caller(connection: HTTPConnection) -> Identity:
    caller = await authenticate(gateway_of(connection.app), connection)
    if caller is None:
        raise Unauthenticated
    if connection.headers.get(OWNER_STAMP_HEADER, caller.owner_id) != caller.owner_id:
        raise Conflict("This browser now has another owner. List again, then retry.")
    return caller


Caller = Annotated[Identity, Depends(require_caller)]


async def _browser_caller(caller: Caller) -> Identity:
    if not caller.is_device:
        raise Forbidden("An API token cannot manage the account.")
    return caller


async def _streaming_caller(caller: Caller, connection: HTTPConnection) -> AsyncIterator[Identity]:
    with gateway_of(connection.app).limits.streams.hold(caller.owner_id):
        yield caller


#: Not a token, so that a leaked one cannot make itself permanent.
BrowserCaller = Annotated[Identity, Depends(_browser_caller)]
#: Holds one of the owner's open streams until the response or socket ends.
StreamingCaller = Annotated[Identity, Depends(_streaming_caller)]
