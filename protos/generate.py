"""Compile the contracts to Python, and to one descriptor set that buf can check."""

import subprocess
import sys
import tempfile
from importlib import resources
from pathlib import Path

from protovalidate._gen.buf.validate import validate_pb

ROOT = Path(__file__).resolve().parent.parent
CONTRACTS = ROOT / "protos"
SOURCE = ROOT / "src"
IMAGE = ROOT / "build" / "contracts.binpb"
RULES = "buf/validate/validate.proto"


def write_rule_descriptors(path: Path) -> None:
    """Take the rules from protovalidate itself, so they always match the validator."""
    from google.protobuf.descriptor_pb2 import FileDescriptorSet

    rules = validate_pb.desc()
    descriptors = FileDescriptorSet()
    for file in (*rules.dependencies, rules):
        descriptors.file.add().ParseFromString(file.proto.to_binary())
    path.write_bytes(descriptors.SerializeToString())


def protoc(rules: Path, *arguments: str) -> None:
    well_known = resources.files("grpc_tools") / "_proto"
    command = [sys.executable, "-m", "grpc_tools.protoc", f"--descriptor_set_in={rules}"]
    subprocess.run([*command, *arguments, f"-I{well_known}"], check=True)


def generate() -> None:
    files = [str(path) for path in sorted(CONTRACTS.rglob("*.proto"))]
    IMAGE.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        rules = Path(scratch) / "rules.binpb"
        write_rule_descriptors(rules)
        protoc(rules, f"--python_out={SOURCE}", RULES)
        # Generated code lives apart from the services, so that a client needs none of them.
        protoc(
            rules,
            f"-Ithreadkeep/protos={CONTRACTS / 'threadkeep'}",
            f"--python_out={SOURCE}",
            f"--grpc_python_out={SOURCE}",
            *(f"--{plugin}_out=quiet:{SOURCE}" for plugin in ("mypy", "mypy_grpc")),
            *files,
        )
        protoc(
            rules,
            f"-I{CONTRACTS}",
            f"--descriptor_set_out={IMAGE}",
            "--include_imports",
            "--include_source_info",
            *files,
        )
    package = SOURCE / "threadkeep" / "protos"
    for folder in (package, *package.glob("*/"), *package.glob("*/v1")):
        (folder / "__init__.py").touch()


if __name__ == "__main__":
    generate()
