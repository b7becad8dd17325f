"""Several replicas of every service, found through DNS, behind the nginx.conf that we ship."""

from collections import defaultdict
from contextlib import ExitStack, closing, contextmanager

import httpx
from dnslib import QTYPE, RR, A
from dnslib.server import DNSLogger, DNSServer
from prometheus_client.parser import text_string_to_metric_families

from deploy.build_images import ROOT
from threadkeep.common.names import BACKENDS
from threadkeep.local.address import Address, free_address
from threadkeep.local.process import Process
from threadkeep.local.server import start_together
from threadkeep.local.services import Wiring

CONNECTION_AGE_SECONDS = 3


class Names:
    """Answers as a headless Service does: one address for each replica."""

    def __init__(self):
        self.hosts = defaultdict(list)

    def resolve(self, request, _handler):
        reply = request.reply()
        if request.q.qtype == QTYPE.A:
            for host in self.hosts[str(request.q.qname).partition(".")[0]]:
                reply.add_answer(RR(request.q.qname, rdata=A(host)))
        return reply


class Replicas:
    def __init__(self, harness, exits):
        self.servers = defaultdict(list)
        self._harness, self._exits = harness, exits
        self._names = Names()
        self._metrics = {}
        self._wiring = Wiring(
            token="replicas",
            redis_url=exits.enter_context(harness.redis()),
            database_urls=harness.database(*BACKENDS).service_urls,
        )
        dns = DNSServer(self._names, "127.0.0.1", port=0, logger=DNSLogger(logf=lambda _: None))
        dns.start_thread()
        exits.callback(dns.stop)
        self._dns = Address(*dns.server.server_address)

    def add_backend(self, name):
        host = f"127.0.0.{2 + len(self.servers[name])}"
        address, metrics = Address(host, self._wiring.backends[name].port), free_address()
        settings = {
            "THREADKEEP_LISTEN": str(address),
            "THREADKEEP_METRICS_LISTEN": str(metrics),
            "THREADKEEP_MAX_CONNECTION_AGE_SECONDS": str(CONNECTION_AGE_SECONDS),
        }
        server = self._add(name, address, self._wiring.backend_env(name) | settings)
        self._metrics[address] = metrics
        self._names.hosts[name].append(host)
        return server

    def add_gateway(self):
        address = free_address()
        targets = {
            f"THREADKEEP_{name.upper()}_TARGET": f"dns://{self._dns}/{name}.test:{backend.port}"
            for name, backend in self._wiring.backends.items()
        }
        env = self._harness.gateway_defaults() | self._wiring.gateway_env(address) | targets
        behind_nginx = {"THREADKEEP_TRUSTED_PROXIES": "127.0.0.1", "THREADKEEP_OPEN_ACCESS": "true"}
        return self._add("gateway", address, env | behind_nginx)

    def calls_served_by(self, server):
        page = httpx.get(f"http://{self._metrics[server.address]}", trust_env=False).text
        return sum(
            sample.value
            for family in text_string_to_metric_families(page)
            for sample in family.samples
            if sample.name.endswith("_count") and sample.labels.get("layer") == "grpc_server"
        )

    def _add(self, name, address, env):
        server = self._exits.enter_context(closing(self._harness.service(name, address, env)))
        start_together([server])
        self.servers[name].append(server)
        return server


@contextmanager
def two_of_each(harness):
    with ExitStack() as exits:
        replicas = Replicas(harness, exits)
        for _ in range(2):
            for name in BACKENDS:
                replicas.add_backend(name)
        for _ in range(2):
            replicas.add_gateway()
        yield replicas


@contextmanager
def nginx_before(gateways, folder):
    address, site = free_address(), (ROOT / "deploy" / "nginx.conf").read_text()
    for port, actual in zip((8080, 8081, 8082), (address, *gateways), strict=True):
        site = site.replace(f"127.0.0.1:{port}", str(actual))
    config = folder / "nginx.conf"
    config.write_text(
        f"daemon off; pid {folder}/pid; error_log stderr; events {{}}\n"
        f"http {{ access_log off;\n{site}}}"
    )
    with closing(Process("nginx", ["nginx", "-c", config], address, folder / "log")) as nginx:
        start_together([nginx])
        yield f"http://{address}"
