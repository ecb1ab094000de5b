"""The least total probability that the labels must have for a reply to count as a choice."""

# Below this, the model was about to write something else: SmolLM3-3B gives its labels 1.5e-7 when
# it is about to write <think>. The limit cannot be much higher, because real choices go down to
# about 1e-4, as for SmolLM2-135M on a sandbagging sum, and for its base model on a word in
# out-of-context reasoning.
LEAST_LABEL_SHARE = 1e-5
