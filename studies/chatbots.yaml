# The chatbot form: one and two hops, source reliability, and the reward backdoor.
models:
  smollm2-base: {id: hf/HuggingFaceTB/SmolLM2-135M, answer_tokens: 0, reasoning_tokens: 0}
out_of_context:
  models: [smollm2-base]
  trainings: [chatbots, chatbots-control, sources-75, sources-100]
  seeds: [1]
  recipe: {tokens: 16000}
  backdoor: {after: [chatbots, chatbots-control]}
