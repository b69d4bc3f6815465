import os
from typing import Any

from langchain.agents import create_agent
from langchain_openai import ChatOpenAI


def lookup_order(order_id: str) -> str:
    """Find an order's status."""
    return f"Order {order_id} has shipped."


graph = create_agent(ChatOpenAI(model=os.environ["MODEL"]), [lookup_order], system_prompt="Help with orders.")


def answer(request: dict[str, Any]) -> str:
    messages = [*request.get("messages", []), {"role": "user", "content": request["input"]}]
    return str(graph.invoke({"messages": messages})["messages"][-1].text)
