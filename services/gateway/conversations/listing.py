"""An owner's list of conversations."""

from threadkeep.gateway.auth.identity import Identity
from threadkeep.gateway.context import Gateway
from threadkeep.gateway.conversations.convert import fields_of
from threadkeep.gateway.conversations.schemas import ConversationList, ListQuery
from threadkeep.protos.registry.v1 import registry_pb2 as pb


async def read_list(gateway: Gateway, caller: Identity, query: ListQuery) -> ConversationList:
    listed = await gateway.registry.ListConversations(
        pb.ListConversationsRequest(
            owner_id=caller.owner_id,
            page_size=query.page_size,
            page_token=query.page_token,
            since=query.since,
            cursor_tag=query.cursor_tag,
        )
    )
    return ConversationList(
        owner_id=caller.owner_id,
        conversations=[fields_of(gateway, row) for row in listed.conversations],
        selected_conversation_id=listed.selected_conversation_id or None,
        next_page_token=listed.next_page_token or None,
        cursor=listed.cursor,
        cursor_tag=listed.cursor_tag,
        deleted_ids=list(listed.deleted_ids),
        changed=[fields_of(gateway, row) for row in listed.changed],
        has_more_changes=listed.has_more_changes,
        reset=listed.reset,
        account=caller.account,
        merged_owner_ids=list(listed.merged_owner_ids),
        history_available=gateway.history is not None,
    )
