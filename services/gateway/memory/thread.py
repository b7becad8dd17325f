"""One conversation's memory, as the steps that follow a request refer to it."""

from typing import NamedTuple

from threadkeep.gateway.context import Gateway
from threadkeep.protos.threadstate.v1 import threadstate_pb2 as pb


class Thread(NamedTuple):
    gateway: Gateway
    owner_id: str
    conversation_id: str

    async def read(self, leaf_id: str | None, window: pb.Window) -> pb.GetBranchResponse:
        """With no `leaf_id`, the branch that was written to last."""
        return await self.gateway.threadstate.GetBranch(
            pb.GetBranchRequest(
                owner_id=self.owner_id,
                conversation_id=self.conversation_id,
                leaf_id=leaf_id,
                window=window,
            )
        )
