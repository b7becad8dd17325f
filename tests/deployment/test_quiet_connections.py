"""Connections that carry nothing for longer than the other side would wait by default."""

import asyncio
from contextlib import closing

import pytest
from grpc import aio
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.support.chat import ChatClient
from threadkeep.common.channels import KEEPALIVE_MS, channel_options
from threadkeep.local.address import free_address
from threadkeep.local.process import Process
from threadkeep.local.server import start_together
from threadkeep.protos.registry.v1 import registry_pb2
from threadkeep.testing.model import Gate, Reply

NGINX_READ_TIMEOUT_SECONDS = 60
# A server hangs up at the third ping that comes too early.
PINGS = 5


@pytest.fixture
def default_nginx(stack, tmp_path):
    address, config = free_address(), tmp_path / "nginx.conf"
    site = f"server {{ listen {address}; location / {{ proxy_pass {stack.url}; }} }}"
    config.write_text(
        f"daemon off; pid {tmp_path}/pid; events {{}} http {{ access_log off; {site} }}"
    )
    with closing(Process("nginx", ["nginx", "-c", config], address, tmp_path / "log")) as nginx:
        start_together([nginx])
        yield f"http://{address}"


async def test_nginx_neither_holds_back_nor_closes_a_quiet_reply(default_nginx, model):
    script = model.script(Reply(["Before", Gate(), " and after"]))
    async with ChatClient(default_nginx) as client:
        reply = await client.chat().start(script.marker)
        await reply.until("text-delta")
        await asyncio.sleep(NGINX_READ_TIMEOUT_SECONDS + 5)
        script.release()

        await reply.to_end()

    assert (reply.text, reply.ending) == ("Before and after", "finish")


async def test_a_service_allows_pings_as_often_as_our_channels_send_them(stack):
    (service,) = registry_pb2.DESCRIPTOR.services_by_name.values()
    # Otherwise gRPC stops after two, before any server would object.
    options = [*channel_options(service), ("grpc.http2.max_pings_without_data", 0)]
    async with aio.insecure_channel(stack.target("registry"), options) as channel:
        watch = health_pb2_grpc.HealthStub(channel).Watch(health_pb2.HealthCheckRequest())
        await watch.read()

        with pytest.raises(TimeoutError):
            await asyncio.wait_for(watch.read(), PINGS * KEEPALIVE_MS / 1000)
