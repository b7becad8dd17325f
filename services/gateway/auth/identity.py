"""Finds whose cookie or token a request carries."""

from dataclasses import dataclass

from cachetools import LRUCache, TTLCache
from starlette.requests import HTTPConnection

from threadkeep.gateway.auth.schemas import Account
from threadkeep.gateway.auth.secrets import TOKEN_PREFIX, digest
from threadkeep.gateway.context import Gateway
from threadkeep.gateway.errors import NotFound, Unauthenticated
from threadkeep.protos.registry.v1 import registry_pb2 as pb

# The bus topic for a revocation or merge. Its payload is the owner's id.
CREDENTIALS_CHANGED = "credentials-changed"
# Without Redis, this is how long another replica may go on accepting a revoked credential.
CACHE_SECONDS = 5
CACHE_SIZE = 50_000


@dataclass(frozen=True)
class Identity:
    owner_id: str
    account: Account
    credential_id: str
    is_device: bool

    @property
    def is_signed_in(self) -> bool:
        return self.account.kind == "user"

    @classmethod
    def of(cls, found: pb.Identity) -> "Identity":
        owner = found.owner
        return cls(
            owner_id=owner.id,
            account=Account(
                kind="user" if owner.signed_in else "anonymous", email=owner.email or None
            ),
            credential_id=found.credential.id,
            is_device=found.credential.kind == pb.CREDENTIAL_KIND_DEVICE,
        )


class Expired(Unauthenticated):
    default_message = "This sign-in or token has expired."


class IdentityCache(TTLCache[bytes, Identity]):
    """Recent look-ups by the secret's hash. It saves most requests a call to the Registry."""

    def __init__(self) -> None:
        super().__init__(CACHE_SIZE, CACHE_SECONDS)
        #: Spared when a flood of unknown secrets comes from their address, which may be a proxy's.
        self.once_valid: LRUCache[bytes, None] = LRUCache(CACHE_SIZE)

    def forget_owner(self, owner_id: str) -> None:
        for key in [key for key in self if (held := self.get(key)) and held.owner_id == owner_id]:
            self.pop(key, None)


def announce_change(gateway: Gateway, owner_id: str) -> None:
    """Every replica drops what it has cached about this owner's credentials."""
    gateway.bus.publish(CREDENTIALS_CHANGED, owner_id)


def bearer_token(connection: HTTPConnection) -> str | None:
    """Any other Authorization header belongs to a proxy in front of us."""
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    return token if scheme.lower() == "bearer" and token.startswith(TOKEN_PREFIX) else None


async def identify(gateway: Gateway, secret: str | None, address: str) -> Identity | None:
    """None when the secret is missing, unknown or revoked."""
    if not secret:
        return None
    key = digest(secret)
    if cached := gateway.identities.get(key):
        return cached
    if key not in gateway.identities.once_valid:
        gateway.limits.unknown_credentials.check(address)
    try:
        found = await gateway.registry.ResolveCredential(
            pb.ResolveCredentialRequest(secret_hash=key)
        )
    except NotFound as error:
        gateway.identities.once_valid.pop(key, None)
        gateway.limits.unknown_credentials.spend(address)
        if error.reason == "CREDENTIAL_EXPIRED":
            raise Expired from None
        return None
    gateway.identities.once_valid[key] = None
    identity = gateway.identities[key] = Identity.of(found.identity)
    return identity
