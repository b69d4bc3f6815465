"""The Pydantic AI agent of the replay row, which both tools run. Every tenth order has a prompt of its own."""

from pydantic_ai import Agent


def lookup_charges(order: str) -> str:
    """List an order's charges."""
    return f"Two charges of $40.00 for order {order}."


standard = Agent("openai-chat:small", instructions="Refund double charges.", tools=[lookup_charges])
priority = Agent("openai-chat:small", instructions="Refund double charges at once.", tools=[lookup_charges])


async def reply(question: str) -> str:
    agent = priority if question.endswith("0.") else standard
    return (await agent.run(question)).output


async def answer(request: dict[str, str]) -> str:
    return await reply(request["input"])
