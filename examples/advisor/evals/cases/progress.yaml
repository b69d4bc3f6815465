# Facts complete a step, however they are spread over messages.

- id: facts-over-three-messages
  tags: [progress, smoke]
  turns:
    - input: Our CFO is behind this.
      state: {step: scope, criteria: {sponsor: CFO, budget: {$absent: true}}}
      must_include: [budget]
    - input: We have $80,000 for it.
      state: {step: scope}
    - input: It has to be live by March.
  state:
    step: team
    criteria: {sponsor: CFO, budget: "$80,000", deadline: March}
  must_call: [{name: reportStepState, times: 3}]

- id: facts-in-one-message
  tags: [progress]
  input: The CTO wants it by Q3 and has set aside $50k.
  state: {step: team}
  must_include: [how many people]

- id: facts-out-of-order
  tags: [progress]
  turns:
    - input: We need it by the end of June.
    - input: There are 4 engineers on it, with $120k to spend.
      state: {step: scope}
    - input: The head of sales sponsors it.
  state:
    step: team
    criteria:
      sponsor: {$any_of: [head of sales, Head of Sales]}
      size: "4"
  must_match: ["in-house or outsourced\\?$"]

- id: correction-replaces-a-fact
  tags: [progress]
  turns:
    - input: The budget is $40k.
    - input: Sorry, make that $60k.
      must_call: [{name: reportStepState, args: {criterionId: budget, value: $60k}, times: 1}]
  state: {criteria: {$exact: {budget: $60k}}}

- id: whole-plan
  tags: [progress]
  turns:
    - input: The CEO gave us $200k, to deliver by October.
      state: {step: team}
    - input: We have 6 people.
      state: {step: team}
    - input: All of it is in-house.
      must_include: [complete]
  state: {step: done}

- id: doubt-settles-nothing
  tags: [progress]
  turns:
    - input: We have $30k and need it by May.
    - input: Maybe the COO will sponsor it.
      must_include: [leave that open]
      state_unchanged: true
  state: {step: scope, criteria: {sponsor: {$absent: true}}}
