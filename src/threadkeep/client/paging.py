"""Follows `next_page_token` to the end of a list."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from copy import copy
from typing import Protocol, TypeVar


class PageRequest(Protocol):
    page_token: str


class Page(Protocol):
    next_page_token: str


Request = TypeVar("Request", bound=PageRequest)
Response = TypeVar("Response", bound=Page)


def pages(method: Callable[[Request], Response], request: Request) -> Iterator[Response]:
    request = copy(request)
    while True:
        page = method(request)
        yield page
        if not page.next_page_token:
            return
        request.page_token = page.next_page_token


async def async_pages(
    method: Callable[[Request], Awaitable[Response]], request: Request
) -> AsyncIterator[Response]:
    request = copy(request)
    while True:
        page = await method(request)
        yield page
        if not page.next_page_token:
            return
        request.page_token = page.next_page_token
