"""docs/grpc.md and the generated reference stay true."""

import os
import re
import runpy
import subprocess
from pathlib import Path

import pytest

from threadkeep.local.programs import programs_from

ROOT = Path(__file__).parents[3]
BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/grpc.md").read_text("utf-8"), re.DOTALL)
EXAMPLES = [
    (language, code, output)
    for (language, code), (_, output) in zip(BLOCKS[::2], BLOCKS[1::2], strict=True)
]


@pytest.mark.parametrize(("language", "code", "output"), EXAMPLES, ids=range(len(EXAMPLES)))
async def test_an_example_prints_what_the_manual_says(owner, tool_env, language, code, output):
    chat = owner.chat()
    await chat.say("Plan a trip")
    env = tool_env | {
        "PATH": tool_env["PATH"] + os.pathsep + str(programs_from("grpcurl")),
        "OWNER_ID": owner.owner_id,
        "CONVERSATION_ID": chat.id,
        "API_TOKEN": owner.token,
    }

    run = subprocess.run([language, "-c", code], env=env, capture_output=True, text=True)

    assert run.stdout == output, run.stderr


def test_the_reference_matches_the_contracts():
    pages = runpy.run_path(str(ROOT / "protos/reference.py"))["render"]()
    stale = [path.name for path, text in pages.items() if path.read_text("utf-8") != text]
    assert (len(pages), stale) == (3, []), "Run `make reference`."
