"""The conversation that a reply belongs to, once the caller is known to own it."""

from dataclasses import dataclass
from typing import Self

from threadkeep.gateway.conversations.schemas import Conversation
from threadkeep.gateway.memory.claims import Claim
from threadkeep.gateway.messages import Storage
from threadkeep.gateway.runs.events import Heading


@dataclass(frozen=True)
class Place:
    owner_id: str
    conversation_id: str
    storage: Storage
    title: str

    @classmethod
    def of(cls, owner_id: str, conversation: Conversation) -> Self:
        return cls(owner_id, conversation.id, conversation.storage, conversation.title)

    @property
    def synced(self) -> bool:
        return self.storage == "synced"

    def heading_of(self, claim: Claim) -> Heading:
        return Heading(
            parent_id=claim.question_id,
            question_parent_id=claim.question_parent_id,
            created_at=claim.created_at,
            model=claim.model_id,
            storage=self.storage,
            title=self.title,
        )
