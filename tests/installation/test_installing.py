"""Each way to install the last commit gives a chat with a real local model. Run it as root."""

import os
import pwd
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.chat import ChatClient
from tests.support.up import Up, environment
from threadkeep.local.address import free_address
from threadkeep.local.model.files import FALLBACK_MODEL

CHECKOUT = Path(__file__).parents[2]
# The one that an ordinary user can run too.
SYSTEM_PYTHON = "/usr/bin/python3"


def run(*command, **options):
    subprocess.run(command, check=True, **options)


@pytest.fixture(scope="module")
def public_folder():
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


def fresh_clone(folder):
    run("git", "clone", "--quiet", CHECKOUT, folder)
    return folder


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, public_folder):
    source = f"git+file://{CHECKOUT}"
    if request.param == "wheel":
        clone = fresh_clone(public_folder / "clone")
        # With no option, this builds a source distribution and then the wheel from that.
        run(sys.executable, "-m", "uv", "build", "--quiet", cwd=clone)
        (source,) = clone.glob("dist/*.whl")
    venv = public_folder / request.param
    run(SYSTEM_PYTHON, "-m", "venv", venv)
    run(venv / "bin" / "pip", "install", "--quiet", source)
    return venv / "bin" / "threadkeep"


async def assert_recalls_a_fact(url):
    async with ChatClient(url) as client:
        assert "<script" in (await client.http.get("/")).text
        # The smallest model answers at random, and sometimes wanders off.
        for _ in range(4):
            chat = client.chat()
            await chat.say("My name is Priscilla. Say hello.")
            if "Priscilla" in (await chat.say("What is my name?")).text:
                return
    pytest.fail("The model never recalled the name.")


@pytest.mark.parametrize("user", ["root", "nobody"])
async def test_an_installed_package_chats(installed, public_folder, user):
    account, home = pwd.getpwnam(user), public_folder / f"{user}-{installed.parents[1].name}"
    home.mkdir(mode=0o700)
    os.chown(home, account.pw_uid, account.pw_gid)
    up = Up(
        home / "data",
        {"HOME": str(home), "PATH": "/usr/bin:/bin"},
        command=[installed],
        arguments=[f"--model={FALLBACK_MODEL}"],
        user=account.pw_uid,
        group=account.pw_gid,
        extra_groups=[],
        cwd=home,
    )
    with up.running():
        await assert_recalls_a_fact(up.url)


async def test_make_run_chats_in_a_fresh_clone(tmp_path):
    clone, address = fresh_clone(tmp_path / "clone"), free_address()
    command = ["make", "run", f"ARGS=--port={address.port} --data-dir={tmp_path / 'data'}"]
    outside_venv = [p for p in os.get_exec_path() if not p.startswith(sys.prefix)]
    env = environment({"PATH": os.pathsep.join(outside_venv)})
    with subprocess.Popen(command, cwd=clone, env=env, stdout=subprocess.PIPE, text=True) as make:
        try:
            assert any(line.startswith("Threadkeep is running") for line in make.stdout)
            await assert_recalls_a_fact(f"http://{address}")
        finally:
            make.terminate()
