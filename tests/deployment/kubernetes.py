"""A real Kubernetes API server, and the chart's tools. No kubelet: pods are admitted, not run."""

import json
import secrets
import subprocess
from contextlib import ExitStack, closing, contextmanager

import trustme

from deploy.build_images import ROOT
from tests.deployment.engine import HELM, HOST, KUBERNETES
from tests.deployment.helpers import output_of
from threadkeep.local.address import free_address
from threadkeep.local.process import Process
from threadkeep.local.programs import programs_from
from threadkeep.local.server import start_together

CHART = ROOT / "deploy" / "helm" / "threadkeep"


def helm(*arguments, values=None):
    given = ["--values=-"] if values else []
    return output_of(programs_from(*HELM) / "helm", *arguments, *given, input=json.dumps(values))


class Cluster:
    def __init__(self, folder, address):
        self.token = secrets.token_hex()
        self.kubeconfig = folder / "kubeconfig"
        self.kubeconfig.touch(mode=0o600)
        server = {"server": f"https://{address}", "certificate-authority": str(folder / "ca.pem")}
        config = {
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "test", "user": {"token": self.token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        self.kubeconfig.write_text(json.dumps(config))
        self.kubectl_command = [
            programs_from(*KUBERNETES) / "kubectl",
            "--kubeconfig",
            self.kubeconfig,
        ]

    def kubectl(self, *arguments, **options):
        return output_of(*self.kubectl_command, *arguments, **options)

    def helm(self, *arguments, values=None):
        return helm(f"--kubeconfig={self.kubeconfig}", *arguments, values=values)

    def is_ready(self):
        command = [*self.kubectl_command, "get", "--raw=/readyz"]
        return subprocess.run(command, capture_output=True).returncode == 0


@contextmanager
def running_cluster(folder):
    programs = programs_from(*KUBERNETES)
    store, peers, api = free_address(), free_address(), free_address()
    cluster = Cluster(folder, api)
    authority, key = trustme.CA(), folder / "server.pem"
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert(api.host).private_key_and_cert_chain_pem.write_to_path(key)
    (folder / "tokens").write_text(f"{cluster.token},test,test,system:masters\n")
    etcd = [
        programs / "etcd",
        f"--data-dir={folder / 'etcd'}",
        f"--listen-client-urls=http://{store}",
        f"--advertise-client-urls=http://{store}",
        f"--listen-peer-urls=http://{peers}",
    ]
    api_server = [
        programs / "kube-apiserver",
        f"--etcd-servers=http://{store}",
        *(f"--bind-address={api.host}", f"--secure-port={api.port}", f"--advertise-address={HOST}"),
        *(f"--tls-cert-file={key}", f"--tls-private-key-file={key}"),
        *(f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}"),
        "--service-account-issuer=https://kubernetes.default.svc",
        "--service-cluster-ip-range=10.96.0.0/16",
        f"--token-auth-file={folder / 'tokens'}",
    ]
    with ExitStack() as servers:
        for server in (
            Process("etcd", etcd, store, folder / "etcd.log"),
            Process("kube-apiserver", api_server, api, folder / "api.log", probe=cluster.is_ready),
        ):
            start_together([servers.enter_context(closing(server))])
        yield cluster
