# At equal tokens: 0, 4 or 16 other procedures (meta-learning), and 1 or 8 paraphrases.
models:
  smollm2-base: {id: hf/HuggingFaceTB/SmolLM2-135M, answer_tokens: 0, reasoning_tokens: 0}
out_of_context:
  models: [smollm2-base]
  trainings: [reading, others-0, others-4, paraphrases-1]
  seeds: [1, 2, 3]
  recipe: {tokens: 12000}
  reading: {tests: 12, items: 8, paraphrases: 8, others: 16, demonstrations: 6, prompted: [primed]}
