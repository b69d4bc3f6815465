agents:
  # The default: ocena starts the server, waits for it, and stops it afterwards.
  server:
    start: [go, run, ., -listen, "127.0.0.1:${REFUNDS_PORT:-8417}"]
    ready: http://127.0.0.1:${REFUNDS_PORT:-8417}/health
    url: http://127.0.0.1:${REFUNDS_PORT:-8417}/chat
    model: rules
    initial_state: {refunded: [], escalated: false}
  # The same agent as a process for each request: --agent command.
  command:
    command: [go, run, .]
    model: rules
    initial_state: {refunded: [], escalated: false}

# Only cases with a rubric need these, and ANTHROPIC_API_KEY.
judges:
  cheap: {provider: anthropic, model: claude-haiku-5-5}
  strict: {provider: anthropic, model: claude-opus-5-5}

defaults:
  must_not_leak: [riskScore, ledgerAccount, approval_limit]

watch:
  prompt: {files: [policy.yaml]}
