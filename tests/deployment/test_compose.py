import os
import secrets

from deploy.build_images import ROOT
from tests.deployment.engine import POSTGRES_IMAGE, REDIS_IMAGE
from tests.deployment.helpers import assert_serves_a_chat, output_of
from threadkeep.local.address import free_address

PASSWORDS = [f"{n}_PASSWORD" for n in ("POSTGRES", "REDIS", "REGISTRY", "THREADSTATE", "HISTORY")]


async def test_the_compose_file_serves_a_chat(reachable_model, tmp_path):
    address, gateway_env = free_address(), tmp_path / "gateway.env"
    gateway_env.write_text(
        f"THREADKEEP_MODEL_BASE_URL={reachable_model.base_url}\n"
        f"THREADKEEP_MODEL={reachable_model.name}\n"
        "THREADKEEP_ACCESS_CODE=open-sesame\n"
    )
    env = {
        **os.environ,
        **{name: secrets.token_hex() for name in ("SERVICE_TOKEN", *PASSWORDS)},
        "POSTGRES_IMAGE": POSTGRES_IMAGE,
        "REDIS_IMAGE": REDIS_IMAGE,
        "PUBLISH": str(address),
        "GATEWAY_ENV_FILE": str(gateway_env),
    }
    compose = ("docker-compose", f"--file={ROOT / 'deploy' / 'compose.yaml'}")
    try:
        output_of(*compose, "up", "--detach", "--pull=never", env=env)
        await assert_serves_a_chat(f"http://{address}", reachable_model, "open-sesame")
    finally:
        output_of(*compose, "down", "--volumes", env=env)
