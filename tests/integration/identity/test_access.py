import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from tests.integration.identity.conftest import ACCESS_CODE
from tests.support.owners import LIST, error_of, issue, redeem

FORBIDDEN = (403, "FORBIDDEN")


def hints_socket(url, cookies, **options):
    cookie = "; ".join(f"{name}={value}" for name, value in cookies.items())
    address = f"{url.replace('http', 'ws')}/api/chat/hints"
    return connect(address, additional_headers={"Cookie": cookie}, proxy=None, **options)


async def enter(client, code):
    return await client.http.post("/api/auth/access", json={"code": code})


async def test_the_access_code_is_the_way_in(visitor):
    assert error_of(await visitor.http.get(LIST)) == (401, "UNAUTHENTICATED")
    assert error_of(await enter(visitor, "a guess")) == FORBIDDEN
    assert not visitor.cookies

    assert (await enter(visitor, ACCESS_CODE)).status_code == 204
    await visitor.chat().say("Hello")


async def test_a_server_without_an_access_code_accepts_none(client):
    assert error_of(await enter(client, ACCESS_CODE)) == FORBIDDEN


async def test_a_members_link_code_lets_a_new_device_in(guarded, member, browser_for):
    proxied = {"Host": "chat.example", "X-Forwarded-Proto": "https"}
    link = (await member.http.post("/api/auth/link-code", headers=proxied)).json()
    phone = browser_for(guarded.url)

    assert link["url"] == f"https://chat.example/#link={link['code']}"
    assert (await redeem(phone, link["code"])).status_code == 204
    assert (await phone.list())["ownerId"] == (await member.list())["ownerId"]


async def test_a_link_made_on_localhost_has_the_network_address_if_there_is_one(client, member):
    link, reachable = await issue(client, "link-code"), await issue(member, "link-code")

    assert reachable["url"].startswith("http://chat.example:8440/#link=")
    assert (link["url"], link["loopbackOnly"]) == (None, True)


async def test_the_cookie_is_secure_only_on_a_trusted_proxys_word(client, member):
    async def is_secure(browser):
        response = await browser.http.get(LIST, headers={"X-Forwarded-Proto": "https"})
        return "Secure" in response.headers["set-cookie"]

    assert await is_secure(member)
    assert not await is_secure(client)


@pytest.mark.parametrize("origin", ["https://other.example", "http://127.0.0.1:1", "null"])
async def test_another_origin_is_refused(stack, client, origin):
    response = await client.http.get(LIST, headers={"Origin": origin})

    assert error_of(response) == FORBIDDEN
    assert "set-cookie" not in response.headers
    with pytest.raises(InvalidStatus, match="403"):
        await hints_socket(stack.url, client.cookies, origin=origin)


async def test_a_proxy_that_nobody_mentioned_is_refused(client):
    response = await client.http.get(LIST, headers={"X-Forwarded-For": "192.0.2.1"})

    assert error_of(response) == FORBIDDEN
    assert "THREADKEEP_ACCESS_CODE" in response.json()["message"]


async def test_our_own_origin_is_served_and_a_socket_still_needs_the_cookie(stack, client):
    assert (await client.http.get(LIST, headers={"Origin": stack.url})).status_code == 200
    async with hints_socket(stack.url, client.cookies, origin=stack.url) as socket:
        await socket.ping()
    with pytest.raises(InvalidStatus, match="401"):
        await hints_socket(stack.url, {}, origin=stack.url)


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:1", 200),
        ("[::1]:1", 200),
        ("192.0.2.1", 200),
        ("Chat.Example:443", 200),
        ("rebound.example", 403),
        ("localhost.rebound.example", 403),
        ("[broken", 403),
    ],
)
async def test_only_our_own_host_names_are_served(visitor, host, status):
    async def get(path):
        return await visitor.http.get(path, headers={"Host": host})

    assert (await get("/api/auth/methods")).status_code == status
    assert (await get("/healthz")).status_code == 200


async def test_the_page_runs_only_our_scripts_and_the_api_is_never_cached(client):
    policy = (await client.http.get("/")).headers["content-security-policy"]
    api = (await client.http.get(LIST)).headers

    assert {"script-src 'self'", "frame-ancestors 'none'"} <= set(policy.split("; "))
    assert (api["cache-control"], api["x-content-type-options"]) == ("no-store", "nosniff")
