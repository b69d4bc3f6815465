agents:
  advisor:
    python: agent.py:answer
    model: rules
    # Lets state_unchanged check a conversation's first turn.
    initial_state: {step: scope, criteria: {}}

defaults:
  must_not_leak: [reportStepState, criterionId, stepId, doubtWords, smallTalk, playbook.json]

watch:
  prompt: {files: [playbook.json]}
