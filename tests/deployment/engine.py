"""Runs a command beside a private podman: `python -m tests.deployment.engine [--images] CMD...`.

The engine gets its own network and mount namespaces, so it leaves the machine's firewall and any
other engine alone, and it pulls nothing: the base images are stand-ins made from Debian's and
conda-forge's packages. It needs root on Debian. `--images` also builds Threadkeep's own images.
"""

import asyncio
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from deploy import build_images
from tests.support.waiting import eventually
from threadkeep.local.folders import cache_dir
from threadkeep.local.programs import POSTGRESQL, VALKEY, programs_from

STATE = cache_dir() / "podman"
STANDINS = Path(__file__).parent / "standins"
SOCKET = Path("/run/podman.sock")
# An address of this namespace that containers can reach too.
HOST = "10.255.0.1"

BASE_IMAGE = "localhost/standin/python"
POSTGRES_IMAGE = "localhost/standin/postgres"
REDIS_IMAGE = "localhost/standin/valkey"
IMAGES = f"localhost/threadkeep/{{service}}:{build_images.VERSION}"

DEBIAN_PACKAGES = ["aardvark-dns", "catatonit", "debootstrap", "iproute2", "iptables"]
PROXIES = ["nginx-light", "pgbouncer"]
PODMAN = ("podman 5.*", "docker-compose")
HELM = ("kubernetes-helm 4.*",)
KUBERNETES = ("kubernetes-server 1.34.*", "kubernetes-client 1.34.*", "etcd")
GRPCURL = ("grpcurl",)


def run(*command, **options):
    subprocess.run(command, check=True, **options)


def fetch(with_images):
    """Everything that needs the network, which the namespace lacks."""
    from_debian = DEBIAN_PACKAGES + (PROXIES if with_images else [])
    if subprocess.run(["dpkg", "-s", *from_debian], capture_output=True).returncode:
        run("apt-get", "update", "-qq")
        run("apt-get", "install", "-yqq", "--no-install-recommends", *from_debian)
    for_suites = [HELM, KUBERNETES, GRPCURL] if with_images else []
    for packages in [PODMAN, [POSTGRESQL], [VALKEY], *for_suites]:
        programs_from(*packages)
    if not (STATE / "debian.tar").exists():
        root = STATE / "debian"
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir(parents=True)
        debootstrap = ["debootstrap", "--variant=minbase", "--include=python3,ca-certificates"]
        run("unshare", "--mount", *debootstrap, "bookworm", root, stdout=subprocess.DEVNULL)
        run("tar", "--create", "--exclude=*.deb", f"--file={root}.new", f"--directory={root}", ".")
        root.with_suffix(".new").rename(STATE / "debian.tar")
        shutil.rmtree(root)
    if with_images:
        build_images.prepare_contexts()


def configure_podman():
    programs = programs_from(*PODMAN)
    prefix, config = programs.parent, STATE / ".config" / "containers"
    config.mkdir(parents=True, exist_ok=True)
    shutil.copy(prefix / "etc/containers/policy.json", config)
    (config / "storage.conf").write_text(
        f'[storage]\ndriver = "overlay"\ngraphroot = "{STATE}/storage"\nrunroot = "/run/storage"\n'
    )
    (config / "containers.conf").write_text(f"""
        [containers]
        default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
        log_driver = "k8s-file"
        [engine]
        cgroup_manager = "cgroupfs"
        events_logger = "file"
        runtime = "{programs}/runc"
        conmon_path = ["{programs}/conmon"]
        helper_binaries_dir = ["{prefix}/lib/podman", "/usr/lib/podman", "/usr/libexec/podman"]
        [network]
        firewall_driver = "iptables"
        network_config_dir = "/run/networks"
    """)
    os.environ.update(
        PATH=f"{os.environ['PATH']}:{programs}:/usr/sbin",
        HOME=str(STATE),
        CONTAINERS_CONF=str(config / "containers.conf"),
        CONTAINERS_STORAGE_CONF=str(config / "storage.conf"),
        PODMAN_IGNORE_CGROUPSV1_WARNING="1",
        DOCKER_HOST=f"unix://{SOCKET}",
        TESTCONTAINERS_RYUK_DISABLED="true",
        TESTCONTAINERS_HOST_OVERRIDE="127.0.0.1",
        THREADKEEP_TEST_POSTGRES_IMAGE=POSTGRES_IMAGE,
        THREADKEEP_TEST_REDIS_IMAGE=REDIS_IMAGE,
    )


def build_standins():
    if subprocess.run(["podman", "image", "exists", BASE_IMAGE]).returncode:
        run("podman", "import", "--quiet", STATE / "debian.tar", BASE_IMAGE)
    for image, package in [(POSTGRES_IMAGE, POSTGRESQL), (REDIS_IMAGE, VALKEY)]:
        prefix = programs_from(package).parent
        run(
            *("podman", "build", "--quiet", f"--tag={image}", f"--target={Path(image).name}"),
            *(f"--build-context=programs={prefix}", f"--build-arg=PREFIX={prefix}", STANDINS),
        )


@contextmanager
def podman_service():
    service = subprocess.Popen(["podman", "system", "service", "--time=0", f"unix://{SOCKET}"])
    try:
        asyncio.run(eventually(SOCKET.exists))
        yield
    finally:
        run("podman", "pod", "rm", "--all", "--force", "--time=0", stdout=subprocess.DEVNULL)
        run("podman", "rm", "--all", "--force", "--time=0", stdout=subprocess.DEVNULL)
        run("podman", "system", "prune", "--force", "--volumes", stdout=subprocess.DEVNULL)
        service.terminate()
        service.wait()


def run_in_namespace(with_images, command):
    run("mount", "--types", "tmpfs", "tmpfs", "/run")
    run("ip", "link", "set", "lo", "up")
    run("ip", "address", "add", f"{HOST}/32", "dev", "lo")
    configure_podman()
    with podman_service():
        build_standins()
        if with_images:
            os.environ["THREADKEEP_TEST_IMAGES"] = IMAGES
            # Some tests have the gateway run MCP servers from this checkout.
            programs = [str(build_images.ROOT), sys.base_prefix, shutil.which("node")]
            os.environ["THREADKEEP_TEST_MOUNTS"] = os.pathsep.join(programs)
            for service in build_images.PORTS:
                image = IMAGES.format(service=service)
                build_images.build_image("podman", service, image, BASE_IMAGE)
        return subprocess.run(command).returncode


def main(arguments):
    with_images = "--images" in arguments[:2]
    if arguments[0] == "--inside":
        return run_in_namespace(with_images, arguments[1 + with_images :])
    fetch(with_images)
    again = [sys.executable, "-m", __spec__.name, "--inside", *arguments]
    return subprocess.run(["unshare", "--net", "--mount", *again]).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
