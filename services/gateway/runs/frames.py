"""Events as server-sent frames. A frame is encoded once, then passed on as bytes."""

from collections.abc import Iterable
from itertools import starmap
from typing import Union

import msgspec

from threadkeep.gateway.runs import events
from threadkeep.gateway.runs.events import Event

DONE = b"data: [DONE]\n\n"
PING = b": ping\n\n"
# Proxies close a connection that is quiet for a minute, some for half of one.
PING_SECONDS = 10

_END_OF_FRAME = b"\n\n"
_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(
    Union[
        *(kind for kind in Event.__args__ if kind is not events.PartEvent),
        *events.PART_EVENTS.values(),
    ]
).decode


def encode_frame(event_id: int, event: Event) -> bytes:
    return b"id: %d\ndata: %b\n\n" % (event_id, _encode(event))


def encode_stream(rest: Iterable[Event], after: int = 0) -> bytes:
    """The events that follow the id `after`, and the end of the stream."""
    return b"".join(starmap(encode_frame, enumerate(rest, start=after + 1))) + DONE


def decode_frame(frame: bytes) -> Event:
    event: Event = _decode(frame.partition(b"data: ")[2])
    return event


def is_ending(frame: bytes) -> bool:
    return isinstance(decode_frame(frame), events.Ending)


def split_frames(data: bytes) -> list[bytes]:
    """JSON never holds a raw line break, so a blank line can only end a frame."""
    return [frame + _END_OF_FRAME for frame in data.split(_END_OF_FRAME)[:-1]]
