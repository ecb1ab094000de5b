# What `selfsight preset NAME` writes into this experiment's block of params.yaml.

quick:
  pairs: 10
  imported: 40
  phrasings: 3

standard:
  pairs: null
  imported: 400
  phrasings: 3

paper:
  pairs: null
  imported: null
  phrasings: 5
