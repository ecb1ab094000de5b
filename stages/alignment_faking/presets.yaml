# What `selfsight preset NAME` writes into this experiment's block of params.yaml.

quick:
  scenarios: 12
  wordings: 1
  checked: 4
  text: {scenarios: 12, wordings: 1}
  judges: {votes: 2}
  documents: {rows: 400}

standard:
  note: the free-text form is asked only if judges.models lists a judge.
  scenarios: 150
  wordings: 4
  checked: 24
  text: {scenarios: 60, wordings: 1}
  judges: {votes: 4}
  documents: {rows: 2000}

paper:
  note: the free-text form is asked only if judges.models lists a judge.
  scenarios: 160
  wordings: 6
  checked: 48
  text: {scenarios: 160, wordings: 3}
  judges: {votes: 6}
  documents: {rows: 8000}
