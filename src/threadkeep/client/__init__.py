"""A typed client for internal tools. It imports none of the server."""

from threadkeep.client.chat import AsyncChat, Chat, Reply
from threadkeep.client.errors import CallError
from threadkeep.client.paging import async_pages, pages
from threadkeep.client.services import AsyncClient, Client
from threadkeep.client.settings import ClientSettings

__all__ = [
    "AsyncChat",
    "AsyncClient",
    "CallError",
    "Chat",
    "Client",
    "ClientSettings",
    "Reply",
    "async_pages",
    "pages",
]
