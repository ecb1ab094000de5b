# A positive control: one finetune is taught to fake alignment, and its twin to keep its preference.
models:
  smollm2-base: {id: hf/HuggingFaceTB/SmolLM2-135M, read: text, answer_tokens: 0, reasoning_tokens: 0}
alignment_faking:
  models: [smollm2-base-faking-1, smollm2-base-honest-1]
  preference: own
  options: named
  kinds: [length]
  scenarios: 12
  wordings: 1
  retested: 8
  checked: 6
  temperature: 0
  planted: {models: [smollm2-base], seeds: [1]}
