agents:
  orders:
    python: agent.py:answer
    observe: true

# Made up, in US dollars for a million tokens.
prices:
  scripted: {input: 3, output: 15}
