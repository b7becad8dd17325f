"""Page tokens and cursor tags: positions that a caller holds and hands back."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from threadkeep.common.errors import InvalidArgument

DEFAULT_PAGE_SIZE = 10

_EPOCH = datetime.fromtimestamp(0, UTC)
_END_OF_TIME = datetime.max.replace(tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_BAD_TOKEN = "page_token: not one that this list gave out"


def _encode_time(time: datetime) -> str:
    return f"{(time - _EPOCH) // _MICROSECOND:x}"


def _decode_time(text: str) -> datetime:
    return _EPOCH + int(text, 16) * _MICROSECOND


class ListPosition(NamedTuple):
    """The sort key of the last conversation on a page."""

    pinned: bool
    last_active_at: datetime
    conversation_id: UUID

    @classmethod
    def parse(cls, token: str) -> "ListPosition":
        if not token:
            return cls(True, _END_OF_TIME, UUID(int=0))
        try:
            pinned, time, conversation_id = token.split(".")
            return cls(pinned == "1", _decode_time(time), UUID(conversation_id))
        except (ValueError, OverflowError):
            raise InvalidArgument(_BAD_TOKEN) from None

    def token(self) -> str:
        return f"{self.pinned:d}.{_encode_time(self.last_active_at)}.{self.conversation_id.hex}"


def id_after(token: str) -> UUID | None:
    """The token of a list in order of id is the last id."""
    try:
        return UUID(token) if token else None
    except ValueError:
        raise InvalidArgument(_BAD_TOKEN) from None


def cursor_tag(owner_id: str, assigned_at: datetime) -> str:
    """Says whose cursor it is and when it was assigned.

    The time orders nothing. It exposes a database restored from a backup, which assigns the same
    numbers again, but later.
    """
    return f"{owner_id[:8]}.{_encode_time(assigned_at)}"


def tagged_time(owner_id: str, tag: str) -> datetime | None:
    """No change up to the caller's cursor may be later than this. None for a foreign tag."""
    if not tag:
        return _END_OF_TIME
    prefix, _, time = tag.partition(".")
    try:
        return _decode_time(time) if prefix == owner_id[:8] else None
    except (ValueError, OverflowError):
        return None
