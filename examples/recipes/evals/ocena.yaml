# Each agent reads MODEL, OPENAI_BASE_URL and OPENAI_API_KEY from the environment.
agents:
  openai-agents:
    python: openai_agents.py:answer
    observe: true
  pydantic-ai:
    python: pydantic_agent.py:answer
    observe: true
  langgraph:
    python: langgraph_agent.py:answer
    observe: true
  vercel-ai:
    node: vercel_ai.ts:answer
    observe: true
  spring-ai:
    url: http://localhost:${SERVER_PORT:-8080}/answer
    start: [mvn, -q, -f, spring-ai, "spring-boot:run"]
    observe: true
  reporting:
    python: openai_agents.py:report
