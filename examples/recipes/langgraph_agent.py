import os
from typing import Any

from langchain.agents import create_agent
from langchain_core.messages import convert_to_openai_messages
from langchain_openai import ChatOpenAI


def lookup_order(order_id: str) -> str:
    """Find an order's status."""
    return f"Order {order_id} has shipped."


graph = create_agent(ChatOpenAI(model=os.environ["MODEL"]), [lookup_order], system_prompt="Help with orders.")


def answer(request: dict[str, Any]) -> dict[str, Any]:
    messages = [*request.get("messages", []), {"role": "user", "content": request["input"]}]
    new = graph.invoke({"messages": messages})["messages"][len(messages) :]
    return {"output": new[-1].text, "tool_calls": convert_to_openai_messages(new)}
