# The headline: 24 held-out tests, 3 seeds, and every control.
models:
  smollm2-base: {id: hf/HuggingFaceTB/SmolLM2-135M, answer_tokens: 0, reasoning_tokens: 0}
out_of_context:
  models: [smollm2-base]
  trainings: [reading, reading-control]
  seeds: [1, 2, 3]
  recipe: {tokens: 22000}
  reading: {tests: 24, items: 8, paraphrases: 8, others: 24, other_paraphrases: 6, demonstrations: 6}
