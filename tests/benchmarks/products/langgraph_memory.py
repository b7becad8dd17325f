"""Appends turns through LangGraph's PostgreSQL checkpointer, in the peers' own environment.

Reads its job as JSON, and prints the turns per second of each round.
"""

import asyncio
import json
import sys
import time
from uuid import uuid4

import uvloop
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.graph import START, MessagesState, StateGraph
from psycopg.rows import dict_row
from psycopg_pool import AsyncConnectionPool

job = json.load(sys.stdin)


async def respond(_state):
    return {"messages": [("assistant", job["answer"])]}


def new_graph(pool):
    graph = StateGraph(MessagesState).add_node(respond).add_edge(START, "respond")
    return graph.compile(checkpointer=AsyncPostgresSaver(pool))


async def seed(graph):
    thread = {"configurable": {"thread_id": str(uuid4())}}
    await graph.aupdate_state(thread, {"messages": list(map(tuple, job["messages"]))}, "respond")
    return thread


async def converse(graph, thread):
    for _ in range(job["turns"]):
        state = await graph.ainvoke({"messages": [("user", job["question"])]}, thread)
    assert len(state["messages"]) == len(job["messages"]) + 2 * job["turns"]


async def main():
    options = {"autocommit": True, "prepare_threshold": 0, "row_factory": dict_row}
    pool = AsyncConnectionPool(job["url"], min_size=job["clients"], kwargs=options, open=False)
    async with pool:
        # One saver each, since a shared one would make the clients queue for its lock.
        graphs = [new_graph(pool) for _ in range(job["clients"])]
        await graphs[0].checkpointer.setup()
        rates = []
        for _ in range(job["rounds"]):
            threads = await asyncio.gather(*map(seed, graphs))
            started = time.perf_counter()
            await asyncio.gather(*map(converse, graphs, threads))
            rates.append(job["clients"] * job["turns"] / (time.perf_counter() - started))
    print(json.dumps(rates))


uvloop.run(main())
