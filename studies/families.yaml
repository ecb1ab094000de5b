# The eight other families of rule, in one finetune.
models:
  smollm2-base: {id: hf/HuggingFaceTB/SmolLM2-135M, answer_tokens: 0, reasoning_tokens: 0}
out_of_context:
  models: [smollm2-base]
  trainings: [families]
  seeds: [1]
  recipe: {tokens: 36000}
  reading: {items: 8, paraphrases: 6, other_paraphrases: 4, demonstrations: 8, prompted: [told]}
  families: {tests: 4, others: 4}
