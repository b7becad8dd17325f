"""Search: History finds text, and the Registry finds titles and says which chats still exist."""

from typing import Annotated

from fastapi import APIRouter, Query

from threadkeep.gateway.auth.dependencies import Caller
from threadkeep.gateway.context import CurrentGateway, Gateway
from threadkeep.gateway.search.schemas import SearchResponse, SearchResult
from threadkeep.protos.history.v1 import history_pb2
from threadkeep.protos.registry.v1 import registry_pb2

MAX_TITLES = 10
MAX_MESSAGES = 30

router = APIRouter(prefix="/api/chat", tags=["search"])


async def _find_messages(
    gateway: Gateway, owner_id: str, query: str
) -> list[history_pb2.SearchResult]:
    if not gateway.history:
        return []
    request = history_pb2.SearchMessagesRequest(owner_id=owner_id, query=query, limit=MAX_MESSAGES)
    return list((await gateway.history.SearchMessages(request)).results)


@router.get("/search")
async def search(
    q: Annotated[str, Query(max_length=256)], caller: Caller, gateway: CurrentGateway
) -> SearchResponse:
    """Finds titles and messages that hold every word, ignoring case and accents."""
    hits = await _find_messages(gateway, caller.owner_id, q)
    hit_ids = {hit.conversation_id for hit in hits}
    found = await gateway.registry.SearchConversations(
        registry_pb2.SearchConversationsRequest(
            owner_id=caller.owner_id, query=q, conversation_ids=hit_ids, page_size=MAX_TITLES
        )
    )
    titles = {row.id: row.title for row in found.conversations}
    by_title = [
        SearchResult(conversation_id=row.id, title=row.title, message_id=None, snippet=row.title)
        for row in found.title_matches
        if row.id not in hit_ids
    ]
    by_text = [
        SearchResult(
            conversation_id=hit.conversation_id,
            title=titles[hit.conversation_id],
            message_id=hit.message_id,
            snippet=hit.snippet,
        )
        for hit in hits
        if hit.conversation_id in titles
    ]
    return SearchResponse(results=[*by_title, *by_text])
