import grpc
import pytest
import trustme

from tests.integration.common.calls import read
from tests.support.chat import ChatClient


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture(scope="module")
def mutual_tls(make_module_stack, authority, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    identity = authority.issue_cert("127.0.0.1")
    files = {
        "CA": authority.cert_pem,
        "CERT": identity.cert_chain_pems[0],
        "KEY": identity.private_key_pem,
    }
    for name, pem in files.items():
        pem.write_to_path(folder / name)
    return make_module_stack(env={f"THREADKEEP_GRPC_TLS_{n}": str(folder / n) for n in files})


async def test_the_gateway_chats_over_mutual_tls(mutual_tls):
    async with ChatClient(mutual_tls.url) as client:
        assert "Hello" in (await client.chat().say("Hello")).text


def test_only_a_certificate_from_the_authority_gets_in(mutual_tls, authority):
    def read_as(issuer):
        identity = issuer and issuer.issue_cert("tool.example")
        credentials = grpc.ssl_channel_credentials(
            authority.cert_pem.bytes(),
            identity and identity.private_key_pem.bytes(),
            identity and identity.cert_chain_pems[0].bytes(),
        )
        with grpc.secure_channel(mutual_tls.target("registry"), credentials) as channel:
            return read(channel, mutual_tls.token)

    assert read_as(authority) == "OK"
    assert read_as(trustme.CA()) == read_as(None) == "UNAVAILABLE"
    with grpc.insecure_channel(mutual_tls.target("registry")) as plain:
        assert read(plain, mutual_tls.token) == "UNAVAILABLE"
