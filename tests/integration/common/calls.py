"""Plain gRPC calls to a Registry, which stands in for any service."""

from uuid import uuid4

import grpc

from threadkeep.common.errors import reason_of
from threadkeep.protos.registry.v1 import registry_pb2, registry_pb2_grpc

SERVICE = "threadkeep.registry.v1.RegistryService"


def outcome(channel, method, request, token):
    """The stable reason of the answer, or gRPC's own code if the service gave none."""
    call = getattr(registry_pb2_grpc.RegistryServiceStub(channel), method)
    try:
        call(request, metadata=[("authorization", f"Bearer {token}")], timeout=30)
    except grpc.RpcError as error:
        return reason_of(error) or error.code().name
    return "OK"


def read(channel, token):
    return outcome(channel, "ListOwners", registry_pb2.ListOwnersRequest(), token)


def write(channel, token):
    request = registry_pb2.SelectConversationRequest(
        owner_id=str(uuid4()), conversation_id=str(uuid4())
    )
    return outcome(channel, "SelectConversation", request, token)
