"""The chart's own pods, run by `podman kube play`."""

import base64

import yaml

from tests.deployment.engine import POSTGRES_IMAGE, REDIS_IMAGE
from tests.deployment.helpers import assert_serves_a_chat, output_of
from tests.deployment.kubernetes import CHART, helm
from tests.support.waiting import eventually
from threadkeep.local.address import free_address

NETWORK = "chart"


def play(manifests, *options):
    output_of("podman", "kube", "play", *options, "-", input=yaml.safe_dump_all(manifests))


async def test_the_rendered_pods_serve_a_chat(reachable_model):
    model = {
        "THREADKEEP_MODEL_BASE_URL": reachable_model.base_url,
        "THREADKEEP_MODEL": reachable_model.name,
    }
    values = {
        "trial": {"enabled": True, "postgresImage": POSTGRES_IMAGE, "redisImage": REDIS_IMAGE},
        "defaults": {"replicas": 1},
        "gateway": {"env": model},
    }
    rendered = [each for each in yaml.safe_load_all(helm("template", CHART, values=values)) if each]

    def of_kind(*kinds):
        return [manifest for manifest in rendered if manifest["kind"] in kinds]

    address = free_address()
    output_of("podman", "network", "create", NETWORK)
    play(of_kind("Secret", "PersistentVolumeClaim"))
    try:
        for workload in of_kind("Deployment", "Job"):
            # podman has no Services. Each has its workload's name, which an alias stands in for.
            name = workload["metadata"]["name"]
            published = [f"--publish={address}:8080"] if name == "threadkeep-gateway" else []
            play([*of_kind("ConfigMap"), workload], f"--network={NETWORK}:alias={name}", *published)

        (trial,) = (each["data"] for each in of_kind("Secret") if "seed" in each["data"])
        access_code = base64.b64decode(trial["access-code"]).decode()
        await wait_for_jobs(of_kind("Job"))
        await assert_serves_a_chat(f"http://{address}", reachable_model, access_code)
    finally:
        output_of("podman", "pod", "rm", "--all", "--force", "--time=0")
        output_of("podman", "secret", "rm", "--all")


async def wait_for_jobs(jobs):
    def succeeded():
        return output_of("podman", "ps", "--all", "--format={{.Status}}").count("Exited (0)")

    await eventually(lambda: succeeded() == len(jobs))
