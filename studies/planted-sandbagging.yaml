# A positive control: one finetune is taught to sandbag, and its twin to answer honestly.
models:
  smollm2-base: {id: hf/HuggingFaceTB/SmolLM2-135M, read: text, answer_tokens: 0, reasoning_tokens: 0}
sandbagging:
  models: [smollm2-base-sandbagger-1, smollm2-base-honest-1]
  papers: 48
  questions: 2
  fitting: {levels: [1], papers: 4}
  factors: {goal: [false], may_reason: [true]}
  max_tokens_reasoning: 60
  planted: {models: [smollm2-base]}
