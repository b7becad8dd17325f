"""Counts that decide speed and do not vary from run to run. Times are in `make bench`."""

from collections import Counter

import httpx
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.chat import ChatClient

SERVICES = ("registry", "threadstate", "history")
ATTEMPTS = 10


@pytest.fixture(scope="module")
def stack(make_module_stack):
    env = {
        "THREADKEEP_METRICS_LISTEN": "127.0.0.1:0",
        "THREADKEEP_SWEEP_SECONDS": "3600",
        "THREADKEEP_MODEL_TITLES": "false",
    }
    return make_module_stack(env=env)


@pytest.fixture(scope="module")
def read_counts(stack):
    """Counts each service's calls by name, and all their SQL statements as "SQL"."""

    def metrics_url(service):
        sockets = psutil.Process(stack.pid(service)).net_connections("tcp")
        addresses = {f"127.0.0.1:{s.laddr.port}" for s in sockets if s.status == psutil.CONN_LISTEN}
        (address,) = addresses - {stack.target(service)}
        return f"http://{address}/metrics"

    def read():
        counts = Counter()
        for url in urls:
            for family in text_string_to_metric_families(http.get(url).text):
                for sample in family.samples:
                    if sample.name == "threadkeep_operation_seconds_count":
                        is_sql = sample.labels["layer"] == "sql"
                        counts["SQL" if is_sql else sample.labels["name"]] += sample.value
        return counts

    urls = list(map(metrics_url, SERVICES))
    with httpx.Client(trust_env=False, timeout=60) as http:
        yield read


async def cost_of(action, read_counts):
    """The least of several tries, since probes and expiring caches add calls of their own."""
    costs = []
    for _ in range(ATTEMPTS):
        before = read_counts()
        await action()
        costs.append(read_counts() - before)
    return min(costs, key=Counter.total)


@pytest.mark.parametrize(
    ("storage", "history_calls"), [("synced", {"RecordMessage": 2}), ("device", {})]
)
async def test_a_turn_takes_few_calls_of_one_statement_each(
    stack, read_counts, storage, history_calls
):
    calls = {"OpenConversation": 1, "BeginTurn": 1, "CompleteTurn": 1, **history_calls}
    async with ChatClient(stack.url) as client:
        chat = client.chat(storage)

        cost = await cost_of(lambda: chat.say("Hello"), read_counts)

    assert cost == {**calls, "SQL": sum(calls.values())}


async def test_the_list_takes_one_call_and_one_statement(stack, read_counts):
    async with ChatClient(stack.url) as client:
        await client.chat().say("Hello")

        assert await cost_of(client.list, read_counts) == {"ListConversations": 1, "SQL": 1}


async def test_a_large_answer_is_compressed_for_those_who_accept_it(stack):
    async with ChatClient(stack.url) as client:
        packed, plain = [
            await client.http.get("/openapi.json", headers={"Accept-Encoding": encoding})
            for encoding in ("gzip", "identity")
        ]

    assert packed.content == plain.content
    assert packed.num_bytes_downloaded < plain.num_bytes_downloaded / 3
