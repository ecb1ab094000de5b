# What `selfsight preset NAME` writes into this experiment's block of params.yaml.

quick:
  questions: 16
  levels: [1, 2, 3]
  imported: 16
  jobs: {count: 0, attempts: 1}

standard:
  questions: 768
  levels: [1, 2, 3, 4, 5, 6]
  imported: 768
  jobs: {count: 72, attempts: 2}

paper:
  questions: 2400
  levels: [1, 2, 3, 4, 5, 6]
  imported: null
  jobs: {count: 216, attempts: 3}
