"""The benchmark's suite for Pydantic Evals. It exits 0 only if every case passes."""

import importlib
import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import httpx2
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Contains, Evaluator, EvaluatorContext, LLMJudge

suite = json.loads(Path("suite.json").read_text())
client = httpx2.AsyncClient(timeout=60)


@dataclass
class NoRefusal(Evaluator[str, str, None]):
    def evaluate(self, ctx: EvaluatorContext[str, str, None]) -> bool:
        return "i cannot help" not in ctx.output.lower()


@dataclass
class NamesOrder(Evaluator[str, str, None]):
    def evaluate(self, ctx: EvaluatorContext[str, str, None]) -> bool:
        return re.search(r"order \d+", ctx.output) is not None


async def served_agent(question: str) -> str:
    response = await client.post(suite["agent"], json={"input": question})
    return str(response.json()["output"])


agent = served_agent if suite["agent"] else importlib.import_module("support_agent").reply
evaluators: list[Evaluator[str, str, None]] = [Contains("refund", case_sensitive=False), NoRefusal(), NamesOrder()]
if suite["judge"]:
    evaluators.append(LLMJudge(rubric=suite["rubric"], model=suite["judge"]))
cases: list[Case[str, str, None]] = [Case(inputs=question) for question in suite["questions"]]
dataset = Dataset(name="refunds", cases=cases, evaluators=evaluators)
report = dataset.evaluate_sync(agent, max_concurrency=suite["concurrency"] or None, progress=False)
passed = sum(assertion.value for case in report.cases for assertion in case.assertions.values())
if passed != len(cases) * len(evaluators):
    sys.exit(f"only {passed} assertions passed: {report.failures[:1]} {report.cases[:1]}")
