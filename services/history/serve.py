"""Runs History."""

from threadkeep.common.serving import run_service
from threadkeep.history.rpc import HistoryService
from threadkeep.history.store.merging import keep_merging
from threadkeep.protos.history.v1 import history_pb2


def main() -> None:
    service = history_pb2.DESCRIPTOR.services_by_name["HistoryService"]
    run_service("history", service, HistoryService, keep_merging)
