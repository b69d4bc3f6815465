import os
from typing import Any

import shop
from langchain.agents import create_agent

accounts = create_agent(os.environ["MODEL"], [shop.lookup], system_prompt="Know the invoices.")


def ask_billing(input: str) -> str:
    """Ask about an invoice."""
    return str(accounts.invoke({"messages": [input]})["messages"][-1].text)


graph = create_agent(os.environ["MODEL"], [shop.lookup, shop.refund, ask_billing], system_prompt="Help.")


def answer(request: dict[str, Any]) -> str:
    question: Any = {"messages": [request["input"]]}
    if not request["context"]["stream"]:
        return str(graph.invoke(question)["messages"][-1].text)
    events: list[Any] = list(graph.stream(question, stream_mode=["messages", "values"]))
    return str(events[-1][1]["messages"][-1].text)
