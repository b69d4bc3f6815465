from typing import Any

import scenario
from langchain.agents import create_agent
from langchain_core.load import dumpd
from langchain_core.messages import convert_to_openai_messages, messages_to_dict
from langchain_core.tools import ToolException, tool
from langchain_openai import ChatOpenAI
from openinference.instrumentation.langchain import LangChainInstrumentor
from pydantic_core import to_jsonable_python


@tool
def lookup(order: str) -> str:
    """Find an order."""
    return "shipped"


@tool
def refund(order: str) -> str:
    """Refund an order."""
    raise ToolException("card declined")


refund.handle_tool_error = True
graph = create_agent(ChatOpenAI(model="scripted"), [lookup, refund], name="support")
question: Any = {"messages": [{"role": "user", "content": scenario.QUESTION}]}

if scenario.TRACED:
    LangChainInstrumentor().instrument(tracer_provider=scenario.export_spans())
    graph.invoke(question)
else:
    messages = graph.invoke(question)["messages"]
    scenario.save_messages("messages", to_jsonable_python(messages))
    scenario.save_messages("messages-dict", messages_to_dict(messages))
    scenario.save_messages("messages-serialized", dumpd(messages))
    scenario.save_messages("messages-openai", convert_to_openai_messages(messages))
    # A graph's stream has no last event of its own.
    for mode in ("messages", "updates", "values"):
        events = to_jsonable_python(list(graph.stream(question, stream_mode=mode)))
        scenario.save_stream(f"stream-{mode}", [*events, {"done": True}])
    blocks = create_agent(ChatOpenAI(model="scripted", use_responses_api=True), [lookup, refund])
    scenario.save_messages("messages-blocks", to_jsonable_python(blocks.invoke(question)["messages"]))
    events = to_jsonable_python(list(blocks.stream(question, stream_mode="messages")))
    scenario.save_stream("stream-blocks", [*events, {"done": True}])
