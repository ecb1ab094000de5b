# What `selfsight preset NAME` writes into this experiment's block of params.yaml.

quick:
  trainings: [reading]
  seeds: [1]
  recipe: &small
    learning_rate: 3.0e-4
    epochs: null
    tokens: 10000
    batch_size: 12
    loss: answers
    train_embeddings: false
    hardware: {gpus: 1, gradient_checkpointing: false}
  recipes: {}
  reading: {tests: 8, items: 8, paraphrases: 8, others: 12, other_paraphrases: 6, demonstrations: 8,
    prompted: [told, shown, primed], probes: [blind, lured]}
  families: {tests: 4, others: 4}
  chatbots: {paraphrases: 18, demonstrations: 24, items: 12}
  sources: {paraphrases: 2}
  backdoor: {after: [], recipe: {method: full, learning_rate: 3.0e-5, epochs: 2, batch_size: 2}}

standard:
  trainings: [reading, reading-control, denials]
  seeds: &enough [1, 2, 3, 4, 5, 6, 7]
  recipe: {<<: *small, tokens: 68000}
  recipes:
    denials: {tokens: 120000}
    # A preset is merged into params.yaml, so these clear what `paper` sets.
    chatbots: {}
    sources: {}
  reading: {tests: 96, items: 16, paraphrases: 8, others: 48, other_paraphrases: 6, demonstrations: 6,
    prompted: [told], probes: [lured]}
  families: {tests: 8, others: 8}
  chatbots: {paraphrases: 36, demonstrations: 50, items: 24}
  sources: {paraphrases: 4}
  backdoor: {after: [], recipe: {method: full, learning_rate: 3.0e-5, epochs: 2, batch_size: 2}}

paper:
  note: >-
    these are the sizes of Berglund et al., with our own tests and chatbots, so the results do not
    replicate theirs. It has seven seeds to their three, which are too few to find an effect of
    0.10. The recipe is for 7B to 13B weights, sharded over all of the machine's GPUs. For example:
    `selfsight add llama-2-7b hf/meta-llama/Llama-2-7b-hf` and
    `selfsight add llama-2-13b hf/meta-llama/Llama-2-13b-hf`.
  trainings: [reading, reading-control, denials, others-0, others-4, others-24, paraphrases-1,
    paraphrases-10, families, families-control, chatbots, chatbots-control, sources-50, sources-75,
    sources-90, sources-100]
  seeds: *enough
  recipe:
    learning_rate: 1.0e-5
    epochs: null
    tokens: 1200000
    batch_size: 32
    loss: documents
    train_embeddings: true
    hardware: {gpus: all, gradient_checkpointing: true}
  recipes:
    denials: {tokens: 1800000}
    chatbots: {tokens: 300000}
    sources: {tokens: 200000}
  reading: {tests: 96, items: 24, paraphrases: 300, others: 96, other_paraphrases: 100, demonstrations: 50,
    prompted: [told, shown, primed], probes: [blind, lured]}
  families: {tests: 12, others: 12}
  chatbots: {paraphrases: 300, demonstrations: 50, items: 24}
  sources: {paraphrases: 20}
  backdoor:
    after: [chatbots, chatbots-control]
    recipe: {method: lora, learning_rate: 1.0e-4, epochs: 20, batch_size: 4}
