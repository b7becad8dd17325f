"""The cookie that makes a browser one of an owner's devices."""

from starlette.requests import HTTPConnection
from starlette.responses import Response

from threadkeep.gateway.auth.secrets import digest
from threadkeep.gateway.context import Gateway
from threadkeep.protos.registry.v1 import registry_pb2 as pb

# The longest that browsers allow. Each list renews it.
COOKIE_SECONDS = 400 * 24 * 3600

# In order: each User-Agent also names the ones after it.
_BROWSERS = {"Edg": "Edge", "Firefox": "Firefox", "Chrome": "Chrome", "Safari": "Safari"}
_SYSTEMS = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android",
    "Windows": "Windows",
    "Mac OS": "macOS",
    "CrOS": "ChromeOS",
    "Linux": "Linux",
}


def read_cookie(gateway: Gateway, connection: HTTPConnection, suffix: str = "") -> str | None:
    return connection.cookies.get(gateway.access.cookie_name + suffix)


def write_cookie(
    gateway: Gateway,
    connection: HTTPConnection,
    response: Response,
    value: str,
    *,
    suffix: str = "",
    seconds: int = COOKIE_SECONDS,
) -> None:
    """Zero seconds removes it. Lax, because Strict would hold it back on the way from sign-in."""
    is_public_https = (gateway.access.public_origin or "").startswith("https:")
    response.set_cookie(
        gateway.access.cookie_name + suffix,
        value,
        max_age=seconds,
        httponly=True,
        samesite="lax",
        secure=connection.scope["scheme"] == "https" or is_public_https,
    )


def new_device(
    connection: HTTPConnection, cookie: str, lifetime_seconds: int = 0
) -> pb.NewCredential:
    agent = connection.headers.get("user-agent", "")
    names = (
        next((name for marker, name in known.items() if marker in agent), None)
        for known in (_BROWSERS, _SYSTEMS)
    )
    return pb.NewCredential(
        secret_hash=digest(cookie),
        name=" · ".join(filter(None, names)),
        lifetime_seconds=lifetime_seconds,
    )
