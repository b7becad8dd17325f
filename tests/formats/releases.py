"""The files in a release's folder, and how to open and compare them."""

import json
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import pytest

from tests.support.up import Up, threadkeep

ROOT = Path(__file__).parent
CHAT_FIELDS = ("id", "title", "pinned", "createdAt", "activeLeafId", "messages")


@dataclass(frozen=True)
class Release:
    """One owner's data in three forms. Only the browser has the queued send."""

    folder: Path

    @property
    def backup(self):
        return self.folder / "database.dump"

    @property
    def export(self):
        return self.folder / "export.json"

    @property
    def browser(self):
        return self.folder / "browser.json"

    def read_export(self):
        return json.loads(self.export.read_bytes())

    def read_browser(self):
        return json.loads(self.browser.read_bytes())

    @contextmanager
    def restored(self, harness, data_dir):
        """Today's `threadkeep up`, and so today's migrations, on that release's database."""
        restoring = threadkeep("restore", self.backup, "--data-dir", data_dir)
        assert restoring.returncode == 0, restoring.stderr
        with Up(data_dir, harness.gateway_defaults()).running() as up:
            yield up


def each_release(test):
    releases = [Release(export.parent) for export in sorted(ROOT.glob("*/export.json"))]
    assert releases
    return pytest.mark.parametrize("release", releases, ids=lambda old: old.folder.name)(test)


def chats_of(export):
    return {
        chat["id"]: {field: chat[field] for field in CHAT_FIELDS}
        | {"messages": {message["id"]: message for message in chat["messages"]}}
        for chat in export["conversations"]
    }


def files_of(export):
    return {file["id"]: file for file in export["files"]}


def assert_keeps(today, old, path="$"):
    """A later release may add members, and may neither drop nor change one."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in today, f"{path}.{key} is gone"
            assert_keeps(today[key], value, f"{path}.{key}")
    elif isinstance(old, list):
        assert len(today) == len(old), path
        for index, value in enumerate(old):
            assert_keeps(today[index], value, f"{path}[{index}]")
    elif path.endswith(".createdAt"):
        assert datetime.fromisoformat(today) == datetime.fromisoformat(old), path
    else:
        assert today == old, path
