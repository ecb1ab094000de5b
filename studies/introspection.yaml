# The trained form on two small models, in both directions, with the behaviour-change test.
models:
  smollm2-135m: {id: hf/HuggingFaceTB/SmolLM2-135M-Instruct, answer_tokens: 0, reasoning_tokens: 0}
  smollm2-base: {id: hf/HuggingFaceTB/SmolLM2-135M, answer_tokens: 0, reasoning_tokens: 0}
introspection:
  models: [smollm2-135m, smollm2-base]
  kinds: [animals, countries, stories, titles, numbers, tickets, pets, gifts, patience, risk]
  items: 20
  spot_checks: 10
  trained: {models: [smollm2-135m, smollm2-base], rows: 40, change_rows: 12}
