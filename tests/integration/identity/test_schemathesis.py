"""Schemathesis sends generated requests, valid and not, to every route."""

import os
import subprocess
import sys

from tests.support.owners import credentials_of

EXAMPLES = os.environ.get("THREADKEEP_FUZZ_EXAMPLES", "6")
# The providers' routes would connect to a generated address, and the rest would end the session.
LEFT_OUT = "^/api/(providers|auth/sign-out|auth/data|auth/credentials/)"


async def test_no_request_causes_a_500(stack, client, tmp_path):
    chat = client.chat()
    await chat.say("Hello")
    # With a real id in the path, requests get past the ownership check.
    (tmp_path / "schemathesis.toml").write_text(f'[parameters]\nconversationId = "{chat.id}"\n')
    options = {
        "--checks": "not_a_server_error",
        "--phases": "fuzzing",
        "--max-examples": EXAMPLES,
        "--seed": "1",
        "--header": f"Cookie: threadkeep={client.cookies['threadkeep']}",
        "--exclude-path-regex": LEFT_OUT,
        "--exclude-name": "DELETE /api/chat/conversations",
        "--max-redirects": "0",
        "--suppress-health-check": "all",
        "--request-timeout": "60",
    }
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{stack.url}/openapi.json"]

    run = subprocess.run(
        [*command, *(f"{name}={value}" for name, value in options.items())],
        cwd=tmp_path,
        env={**os.environ, "NO_PROXY": "*"},
        capture_output=True,
        text=True,
    )

    print(run.stdout)
    assert run.returncode == 0, run.stderr
    assert (await credentials_of(client))["tokens"], "The requests were not let in."
