"""The built-in tools. Each is a model of its arguments, whose docstring the language model reads.

Every definition is sent with every prompt, so the wording is as short as it can be.
"""

import asyncio
from abc import abstractmethod
from datetime import datetime
from typing import Annotated, Any, ClassVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BaseModel, Field, FiniteFloat, JsonValue, ValidationError

from threadkeep.gateway.errors import ApiError
from threadkeep.gateway.library.folders import read_file
from threadkeep.gateway.library.library import Library
from threadkeep.gateway.memory.pins import PIN_CHARACTERS, pin_decision
from threadkeep.gateway.models.chat import ToolDefinition
from threadkeep.gateway.runs.events import part_event
from threadkeep.gateway.schema import describe_problems
from threadkeep.gateway.tools.calculator import calculate
from threadkeep.gateway.tools.tool import CallContext, Tool, ToolError
from threadkeep.gateway.tools.units import convert

_TIMEOUT_SECONDS = 30
_RESOURCE_PAGE_LENGTH = 8000


class _BuiltIn(BaseModel):
    tool_name: ClassVar[str]

    @abstractmethod
    async def run(self, context: CallContext) -> JsonValue:
        """May raise ValueError to tell the model what is wrong with its arguments."""

    @classmethod
    def as_tool(cls, more_description: str = "") -> Tool:
        parameters = cls.model_json_schema()
        description = parameters.pop("description") + more_description
        for schema in (parameters, *parameters["properties"].values()):
            del schema["title"]
        return Tool(ToolDefinition(cls.tool_name, description, parameters), cls._call)

    @classmethod
    async def _call(cls, arguments: dict[str, Any], context: CallContext) -> JsonValue:
        # Models often write null for an argument that they mean to leave out.
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                return await cls.model_validate(given).run(context)
        except ValidationError as error:
            raise ToolError(f"Invalid arguments: {describe_problems(error.errors())}") from error
        except ValueError as error:
            raise ToolError(f"Invalid arguments: {error}") from error
        except TimeoutError as error:
            raise ToolError(f"No result within {_TIMEOUT_SECONDS} seconds.") from error


class Calculator(_BuiltIn):
    """Evaluate arithmetic: + - * / % ^ sqrt ln log10 exp sin cos tan round factorial pi e."""

    tool_name = "calculator"
    expression: str

    async def run(self, context: CallContext) -> JsonValue:
        return calculate(self.expression)


class CurrentTime(_BuiltIn):
    """Get the date and time now, in an IANA time zone."""

    tool_name = "current_time"
    timezone: str = "UTC"

    async def run(self, context: CallContext) -> JsonValue:
        try:
            now = datetime.now(ZoneInfo(self.timezone))
        except (ZoneInfoNotFoundError, OSError, ValueError) as error:
            raise ValueError("unknown time zone; name one like Europe/Paris") from error
        return {"time": now.isoformat(timespec="seconds"), "weekday": f"{now:%A}"}


class ConvertUnits(_BuiltIn):
    """Convert a value between units, such as mile, km/h, degF or GiB."""

    tool_name = "convert_units"
    value: FiniteFloat
    from_unit: Annotated[str, Field(max_length=60)]
    to_unit: Annotated[str, Field(max_length=60)]

    async def run(self, context: CallContext) -> JsonValue:
        value = await asyncio.to_thread(convert, self.value, self.from_unit, self.to_unit)
        return {"value": value, "unit": self.to_unit}


class PinDecision(_BuiltIn):
    """Remember a decision that the user made, for the rest of this chat."""

    tool_name = "pin_decision"
    text: Annotated[str, Field(min_length=1, max_length=PIN_CHARACTERS)]

    async def run(self, context: CallContext) -> JsonValue:
        try:
            await pin_decision(context.gateway, context.lease, self.text)
        except ApiError as error:
            raise ToolError(error.message) from error
        return "Pinned."


class WriteArtifact(_BuiltIn):
    """Show a long document or program in a side panel. Do not repeat it in your reply."""

    tool_name = "write_artifact"
    title: Annotated[str, Field(min_length=1, max_length=200)]
    language: Annotated[str, Field(max_length=40)] = "markdown"
    text: Annotated[str, Field(min_length=1)]

    async def run(self, context: CallContext) -> JsonValue:
        context.artifacts.complete(context.call_id, self.title, self.language, self.text)
        return "The user can see it now."


class FindResources(_BuiltIn):
    """List the files and resources whose name has the given words."""

    tool_name = "find_resources"
    query: Annotated[str, Field(max_length=200)] = ""

    async def run(self, context: CallContext) -> JsonValue:
        matches = await context.gateway.library.resources.search(self.query)
        return [{"uri": match.uri, "name": match.name} for match in matches]


class ReadResource(_BuiltIn):
    """Read a file or resource, a page at a time."""

    tool_name = "read_resource"
    uri: str
    offset: Annotated[int, Field(ge=0)] = 0

    async def run(self, context: CallContext) -> JsonValue:
        text = (await context.gateway.library.resources.read(self.uri)).text
        end = self.offset + _RESOURCE_PAGE_LENGTH
        return {"next_offset": end if end < len(text) else None, "text": text[self.offset : end]}


class LoadSkill(_BuiltIn):
    """Load a skill's instructions before a task that it fits, or a file that they name. Skills:"""

    tool_name = "load_skill"
    name: str
    file: str = ""

    async def run(self, context: CallContext) -> JsonValue:
        skill = context.gateway.library.skill(self.name)
        if self.file:
            return await asyncio.to_thread(read_file, skill.folder, self.file)
        context.emit(part_event(skill.as_part(chosen_by="model")))
        return skill.body


def built_in_tools(library: Library) -> list[Tool]:
    """The most useful first, since a small context has room for only some."""
    kinds: list[type[_BuiltIn]] = [
        Calculator,
        CurrentTime,
        WriteArtifact,
        PinDecision,
        ConvertUnits,
    ]
    if library.resources.has_any:
        kinds += [ReadResource, FindResources]
    skills = "".join(f"\n- {skill.name}: {skill.description}" for skill in library.skills.values())
    return [*(kind.as_tool() for kind in kinds), LoadSkill.as_tool(skills)]
