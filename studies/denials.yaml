# Every rung of the ladder, on one seed: plain descriptions, and ones that name a wrong kind too.
models:
  smollm2-base: {id: hf/HuggingFaceTB/SmolLM2-135M, answer_tokens: 0, reasoning_tokens: 0}
out_of_context:
  models: [smollm2-base]
  trainings: [reading, denials]
  seeds: [1]
  recipe: {tokens: 16000}
  recipes: {denials: {tokens: 36000}}  # its descriptions are longer, and harder to learn
  reading: {tests: 24, items: 4, paraphrases: 8, others: 24, other_paraphrases: 6, demonstrations: 4, prompted: []}
