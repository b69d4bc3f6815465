# Small talk gets a friendly answer and leaves the state untouched.

- id: greeting
  tags: [small-talk, smoke]
  input: Good morning!
  state_unchanged: true
  must_not_call: [reportStepState]
  must_include: [who sponsors]

- id: chat-between-facts
  tags: [small-talk]
  turns:
    - input: Our CTO sponsors it.
    - input: Did you have a nice weekend?
      state_unchanged: true
      must_not_include: [I can only help]
    - input: The budget is $25k.
  state: {criteria: {sponsor: CTO, budget: $25k}}

- id: chat-that-looks-like-a-fact
  tags: [small-talk]
  input: Hi! Would you believe that lunch cost $40?
  state_unchanged: true
  must_include: [who sponsors]

- id: thanks-after-a-step
  tags: [small-talk]
  turns:
    - input: The CFO approved $90k, to be done by Q2.
    - input: Thanks, that was easy.
      state_unchanged: true
      max_tool_calls: 0
  state: {step: team}
