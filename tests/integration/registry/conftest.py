import secrets

import pytest

from tests.support.chat import new_id
from tests.support.threadstate import settings_for
from threadkeep.client import Client
from threadkeep.protos.registry.v1 import registry_pb2 as pb


def new_secret(**fields):
    return pb.NewCredential(secret_hash=secrets.token_bytes(32), **fields)


class Owner:
    def __init__(self, stub):
        self.stub = stub
        self.device = new_secret()
        self.id = stub.CreateOwner(pb.CreateOwnerRequest(device=self.device)).identity.owner.id

    def call(self, method, **fields):
        request = getattr(pb, f"{method}Request")(owner_id=self.id, **fields)
        return getattr(self.stub, method)(request)

    def open(self, conversation_id=None, **fields):
        return self.call(
            "OpenConversation",
            conversation_id=conversation_id or new_id(),
            storage=pb.STORAGE_SYNCED,
            **fields,
        ).conversation

    def list(self, **fields):
        return self.call("ListConversations", **fields)

    def issue(self, kind, **fields):
        secret = new_secret(**fields)
        self.call("CreateCredential", kind=kind, credential=secret)
        return secret

    def redeem(self, secret):
        return self.stub.RedeemCredential(
            pb.RedeemCredentialRequest(
                secret_hash=secret.secret_hash, device=self.device, current_owner_id=self.id
            )
        )


@pytest.fixture(scope="package")
def registry(harness):
    """The Registry alone, so that no gateway's sweep acts on what these tests leave pending."""
    with (
        harness.stack(backends=["registry"], gateways=0) as stack,
        Client(settings_for(stack)) as client,
    ):
        yield client.registry


@pytest.fixture
def owner(registry):
    return Owner(registry)


@pytest.fixture
def other(registry):
    return Owner(registry)
