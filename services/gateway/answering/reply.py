"""What every stage of one reply shares."""

from dataclasses import dataclass
from functools import cached_property

import msgspec
from pydantic import BaseModel

from threadkeep.gateway.context import Gateway
from threadkeep.gateway.memory.turns import Turn
from threadkeep.gateway.runs.events import Emit, part_event
from threadkeep.gateway.tools.artifacts import Artifacts
from threadkeep.gateway.tools.toolbox import ToolSet


@dataclass(frozen=True)
class Decision:
    approved: bool
    note: str | None = None


class Tally(msgspec.Struct):
    """What carries over a pause."""

    ids: int = 0
    largest_input_tokens: int = 0
    output_tokens: int = 0
    tool_output_length: int = 0
    reply_cut: bool = False
    prompt_cut: bool = False


@dataclass
class Reply:
    gateway: Gateway
    turn: Turn
    emit: Emit
    tally: Tally

    @cached_property
    def artifacts(self) -> Artifacts:
        return Artifacts(self.emit)

    @property
    def tools(self) -> ToolSet:
        return self.gateway.toolbox.offered_to(self.turn.model)

    def new_id(self) -> str:
        self.tally.ids += 1
        return str(self.tally.ids)

    def show(self, part: BaseModel) -> None:
        self.emit(part_event(part))
