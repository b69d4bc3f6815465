"""An adviser that takes a customer through the steps of planning a project.

It follows playbook.json, needs no model, and remembers each session in memory.
"""

import json
import re
from pathlib import Path
from typing import Any

PLAYBOOK: dict[str, Any] = json.loads(Path(__file__).with_name("playbook.json").read_text(encoding="utf-8"))

# What each session has settled, by criterion.
sessions: dict[str, dict[str, str]] = {}


def answer(request: dict[str, Any]) -> dict[str, Any]:
    """Reply to one message, with the tool calls made and the state reached."""
    text: str = request["input"]
    # A case with a single input has no session.
    known = sessions.setdefault(request["session_id"], {}) if "session_id" in request else {}
    facts = {name: value for name, value in stated(text).items() if known.get(name) != value}
    known.update(facts)
    step, question = next_question(known)
    return {
        "output": f"{opening(text, facts)} {question}",
        "tool_calls": [
            {"name": "reportStepState", "arguments": {"stepId": step, "criterionId": name, "value": value}}
            for name, value in facts.items()
        ],
        "state": {"step": step, "criteria": dict(known)},
    }


def stated(text: str) -> dict[str, str]:
    """Find the facts in a message. A question or a doubt settles nothing."""
    facts: dict[str, str] = {}
    for sentence in re.split(r"(?<=[.?!])\s+", text):
        if sentence.endswith("?") or mentions(sentence, PLAYBOOK["doubtWords"]):
            continue
        for step in PLAYBOOK["steps"]:
            for criterion in step["criteria"]:
                if found := re.search(criterion["pattern"], sentence, re.IGNORECASE):
                    facts[criterion["criterionId"]] = found[1]
    return facts


def next_question(known: dict[str, str]) -> tuple[str, str]:
    """Give the first step that is not complete, and what it still needs."""
    for step in PLAYBOOK["steps"]:
        for criterion in step["criteria"]:
            if criterion["criterionId"] not in known:
                return step["stepId"], criterion["question"]
    return "done", "Your plan is complete."


def opening(text: str, facts: dict[str, str]) -> str:
    """Respond to what the customer said, before the next question."""
    if facts:
        return "Noted: " + ", ".join(f"{name} {value}" for name, value in facts.items()) + "."
    if mentions(text, PLAYBOOK["doubtWords"]):
        return "Let's leave that open until it is settled."
    for term, explanation in PLAYBOOK["glossary"].items():
        if term in text.lower():
            return str(explanation)
    if mentions(text, PLAYBOOK["smallTalk"]):
        return "Good to talk to you."
    return "I can only help with planning your project."


def mentions(text: str, words: list[str]) -> bool:
    """Report whether the text holds one of the words, whole."""
    return any(re.search(rf"\b{re.escape(word)}\b", text, re.IGNORECASE) for word in words)
