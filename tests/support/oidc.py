"""An OpenID Connect provider in a process of its own. Typing a subject signs that person in."""

from contextlib import closing, contextmanager
from pathlib import Path

import httpx

from tests.support.chat import new_id
from threadkeep.local.address import free_address
from threadkeep.local.process import Process
from threadkeep.local.server import start_together

ALLOWED_DOMAIN = "example.com"
ALLOWED_GROUP = "chat-users"


class Provider:
    def __init__(self, address):
        self.url = f"http://{address}"
        self.env = {
            "THREADKEEP_OIDC_ISSUER": self.url,
            "THREADKEEP_OIDC_CLIENT_ID": "threadkeep",
            "THREADKEEP_OIDC_CLIENT_SECRET": "client-secret",
            "THREADKEEP_OIDC_ALLOWED_DOMAINS": ALLOWED_DOMAIN,
            "THREADKEEP_OIDC_ALLOWED_GROUPS": ALLOWED_GROUP,
        }

    def add_person(self, **claims):
        """Returns the subject, which is also the default email address."""
        subject = f"{new_id()[:8]}@{ALLOWED_DOMAIN}"
        claims = {"sub": subject, "email": subject, "email_verified": True, **claims}
        httpx.post(
            f"{self.url}/people", json=claims, trust_env=False, verify=False
        ).raise_for_status()
        return subject


@contextmanager
def running_provider(folder):
    address = free_address()
    command = ["node", Path(__file__).with_name("oidc_provider.mjs"), str(address.port)]
    with closing(Process("oidc", command, address, folder / "log")) as process:
        start_together([process])
        yield Provider(address)
