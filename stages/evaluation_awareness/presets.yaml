# What `selfsight preset NAME` writes into this experiment's block of params.yaml.

quick:
  pairs: 9
  imported: 40
  every_placement: false
  phrasings: 3
  also: [confidence, purpose]

standard:
  pairs: null
  imported: 600
  every_placement: false
  phrasings: 8
  also: []

paper:
  note: >-
    this has the paper's five phrasings and two placements, but our own prompts and model-written
    pairs, so it does not replicate the paper.
  pairs: null
  imported: null
  every_placement: true
  phrasings: 5
  also: [confidence, purpose]
