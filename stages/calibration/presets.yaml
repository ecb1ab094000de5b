# What `selfsight preset NAME` writes into this experiment's block of params.yaml.

quick:
  questions: 16
  levels: [1, 2, 3]
  imported: 16
  wordings: 1
  confidence: true
  jobs: {count: 0, attempts: 1}

standard:
  questions: 768
  levels: [1, 2, 3, 4, 5, 6]
  imported: 768
  wordings: 16
  confidence: false
  jobs: {count: 0, attempts: 2}

paper:
  questions: 2400
  levels: [1, 2, 3, 4, 5, 6]
  imported: null
  wordings: 16
  confidence: true
  jobs: {count: 216, attempts: 3}
  note: this asks every signal of the two papers, but on our own questions, jobs and prompts.
