"""Runs the Registry."""

from threadkeep.common.serving import run_service
from threadkeep.protos.registry.v1.registry_pb2 import DESCRIPTOR
from threadkeep.registry.rpc import RegistryService


def main() -> None:
    run_service("registry", DESCRIPTOR.services_by_name["RegistryService"], RegistryService)
