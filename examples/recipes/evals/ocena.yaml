# Each agent reads MODEL, OPENAI_BASE_URL and OPENAI_API_KEY from the environment.
agents:
  openai-agents:
    python: openai_agents.py:answer
  pydantic-ai:
    python: pydantic_agent.py:answer
  langgraph:
    python: langgraph_agent.py:answer
  vercel-ai:
    node: vercel_ai.ts:answer
  spring-ai:
    url: http://localhost:${SERVER_PORT:-8080}/answer
    start: [mvn, -q, -f, spring-ai, "spring-boot:run"]
