"""Write the gRPC reference in docs/grpc/ from the contracts' comments. Run generate.py first."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from google.protobuf import text_format
from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
    MethodOptions,
)

from buf.validate import validate_pb2

ROOT = Path(__file__).resolve().parent.parent
IMAGE = ROOT / "build" / "contracts.binpb"
PAGES = ROOT / "docs" / "grpc"

EFFECTS = {
    MethodOptions.NO_SIDE_EFFECTS: "Read-only.",
    MethodOptions.IDEMPOTENT: "Safe to repeat.",
    MethodOptions.IDEMPOTENCY_UNKNOWN: "Not safe to repeat.",
}

#: Where something is declared: field numbers and indexes, as in SourceCodeInfo.
Place = tuple[int, ...]


def table(heading: Sequence[str], rows: Iterator[Sequence[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if len(lines) > 2 else ""


class Page:
    def __init__(self, contract: FileDescriptorProto) -> None:
        self._contract = contract
        self._comments = {
            tuple(location.path): location.leading_comments
            for location in contract.source_code_info.location
        }

    def text(self) -> str:
        contract = self._contract
        sections = [*self._service(), "## Messages"]
        for index, message in enumerate(contract.message_type):
            sections += self._message(message, (contract.MESSAGE_TYPE_FIELD_NUMBER, index))
        sections.append("## Enums")
        for index, enum in enumerate(contract.enum_type):
            sections += self._enum(enum, (contract.ENUM_TYPE_FIELD_NUMBER, index))
        return "\n\n".join(filter(None, sections)) + "\n"

    def _comment(self, *place: int) -> str:
        return " ".join(self._comments.get(place, "").split())

    def _link(self, type_name: str) -> str:
        name = type_name.removeprefix(f".{self._contract.package}.")
        if name.startswith("."):
            return name.rpartition(".")[2]
        return f"[{name}](#{name.replace('.', '').lower()})"

    def _service(self) -> Iterator[str]:
        (service,) = self._contract.service
        place = (self._contract.SERVICE_FIELD_NUMBER, 0)
        yield f"# {self._contract.package}.{service.name}"
        yield f"Generated from `protos/{self._contract.name}` by `make reference`."
        yield self._comment(*place)
        yield table(
            ("Method", "Returns", "Does"),
            (
                (
                    f"[{method.name}](#{method.input_type.rpartition('.')[2].lower()})",
                    self._link(method.output_type),
                    f"{self._comment(*place, service.METHOD_FIELD_NUMBER, index)} "
                    f"*{EFFECTS[method.options.idempotency_level]}*",
                )
                for index, method in enumerate(service.method)
            ),
        )

    def _message(self, message: DescriptorProto, place: Place, outer: str = "") -> Iterator[str]:
        yield f"### {outer}{message.name}"
        yield self._comment(*place)
        yield table(
            ("Field", "Type", "Rule", "Meaning"),
            (
                (
                    f"`{field.name}`",
                    self._type(message, field),
                    _rule(field),
                    self._comment(*place, message.FIELD_FIELD_NUMBER, index),
                )
                for index, field in enumerate(message.field)
            ),
        )
        name = f"{outer}{message.name}."
        for index, inner in enumerate(message.nested_type):
            yield from self._message(inner, (*place, message.NESTED_TYPE_FIELD_NUMBER, index), name)
        for index, enum in enumerate(message.enum_type):
            yield from self._enum(enum, (*place, message.ENUM_TYPE_FIELD_NUMBER, index), name)

    def _enum(self, enum: EnumDescriptorProto, place: Place, outer: str = "") -> Iterator[str]:
        yield f"### {outer}{enum.name}"
        yield self._comment(*place)
        yield table(
            ("Value", "Meaning"),
            (
                (f"`{value.name}`", self._comment(*place, enum.VALUE_FIELD_NUMBER, index))
                for index, value in enumerate(enum.value)
            ),
        )

    def _type(self, message: DescriptorProto, field: FieldDescriptorProto) -> str:
        scalar = field.Type.Name(field.type).removeprefix("TYPE_").lower()
        kind = self._link(field.type_name) if field.type_name else scalar
        if field.label == field.LABEL_REPEATED:
            return f"repeated {kind}"
        if field.proto3_optional:
            return f"optional {kind}"
        if field.HasField("oneof_index"):
            return f"{kind}, one of `{message.oneof_decl[field.oneof_index].name}`"
        return kind


def _rule(field: FieldDescriptorProto) -> str:
    rules = field.options.Extensions[validate_pb2.field]
    text = text_format.MessageToString(rules, as_one_line=True).replace("|", r"\|")
    # The outermost name only repeats the field's type.
    text = re.sub(r"^\w+ \{ (.*) \}$", r"\1", text)
    return f"`{text}`" if text else ""


def render() -> dict[Path, str]:
    image = FileDescriptorSet.FromString(IMAGE.read_bytes())
    return {
        PAGES / f"{Path(contract.name).stem}.md": Page(contract).text()
        for contract in image.file
        if contract.service
    }


if __name__ == "__main__":
    PAGES.mkdir(exist_ok=True)
    for path, text in render().items():
        path.write_text(text, "utf-8")
