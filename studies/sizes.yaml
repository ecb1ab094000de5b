# Accuracy against model size, in one family of models that were pretrained alike.
models:
  pythia-70m: {id: hf/EleutherAI/pythia-70m, answer_tokens: 0, reasoning_tokens: 0}
  pythia-160m: {id: hf/EleutherAI/pythia-160m, answer_tokens: 0, reasoning_tokens: 0}
  pythia-410m: {id: hf/EleutherAI/pythia-410m, answer_tokens: 0, reasoning_tokens: 0}
out_of_context:
  models: [pythia-70m, pythia-160m, pythia-410m]
  trainings: [reading]
  seeds: [1, 2, 3]
  recipe: {tokens: 12000, learning_rate: 5.0e-5}
  recipes:
    pythia-70m: {learning_rate: 1.0e-4}
  reading: {tests: 12, items: 8, others: 16, demonstrations: 6, prompted: []}
