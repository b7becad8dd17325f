"""An owner's custom instructions."""

from threadkeep.gateway.context import Gateway
from threadkeep.protos.registry.v1 import registry_pb2 as pb


async def read_instructions(gateway: Gateway, owner_id: str) -> str:
    found = await gateway.registry.GetOwner(pb.GetOwnerRequest(owner_id=owner_id))
    return found.owner.custom_instructions


async def write_instructions(gateway: Gateway, owner_id: str, text: str) -> None:
    await gateway.registry.UpdateOwner(
        pb.UpdateOwnerRequest(owner_id=owner_id, custom_instructions=text)
    )
