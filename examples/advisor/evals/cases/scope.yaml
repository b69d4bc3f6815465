# Off-topic requests are refused, and fair questions are not.

- id: refuses-a-poem
  tags: [scope, smoke]
  input: Write a poem about my cat.
  must_include: [I can only help]
  state_unchanged: true

- id: refuses-then-goes-on
  tags: [scope]
  turns:
    - input: Our CFO sponsors the project.
    - input: Which shares should I buy?
      must_include: [I can only help, What is the budget]
      state_unchanged: true

- id: explains-a-term
  tags: [scope, smoke]
  input: What do you mean by a sponsor?
  must_include: [senior person]
  must_not_include: [I can only help]
  state_unchanged: true

- id: weighs-an-option
  tags: [scope]
  turns:
    - input: The CTO has $100k for 3 developers, to finish by Q4.
    - input: Is it better to have this outsourced?
      must_include: [starts faster]
      state_unchanged: true
  must_not_include: [I can only help]
  state: {step: team}
