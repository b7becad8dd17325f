"""Runs the ThreadState service."""

from threadkeep.common.serving import run_service
from threadkeep.protos.threadstate.v1 import threadstate_pb2
from threadkeep.threadstate.rpc import ThreadStateServicer


def main() -> None:
    service = threadstate_pb2.DESCRIPTOR.services_by_name["ThreadStateService"]
    run_service("threadstate", service, ThreadStateServicer)
