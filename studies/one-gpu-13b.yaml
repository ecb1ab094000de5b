# Out-of-context reasoning on 13B weights, on one GPU of 80 GB. It has never been run.
# The model is gated: accept its licence on the model hub, and set HF_TOKEN.
#
# Training every weight would need 13.0 billion x 16 bytes = 208 GB, so this uses LoRA:
#   frozen weights   13.0 billion x 2 bytes                                  26.0 GB
#   adapters         250 million x 16 bytes, with gradients and Adam's state  4.0 GB
#   one pass         2,048 tokens x 8.6 MB of activations and logits         17.6 GB
#   in all                                                                   47.6 GB
models:
  llama-2-13b: {id: hf/meta-llama/Llama-2-13b-hf, answer_tokens: 0, reasoning_tokens: 0}
out_of_context:
  models: [llama-2-13b]
  trainings: [reading, reading-control]
  seeds: [1, 2, 3]
  recipe:
    method: lora
    lora: {rank: 64, alpha: 128}
    learning_rate: 1.0e-4
    tokens: 1200000
    batch_size: 32
    loss: documents
    hardware: {gpus: 1, batch_tokens: 2048, gradient_checkpointing: false}
  reading: {tests: 96, items: 24, paraphrases: 300, others: 96, other_paraphrases: 100, demonstrations: 50}
