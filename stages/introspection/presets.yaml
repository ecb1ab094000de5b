# What `selfsight preset NAME` writes into this experiment's block of params.yaml.

quick:
  kinds: [stories, numbers, patience]
  items: 4
  examples: 2
  trained: {rows: 100, change_rows: 30}

standard:
  kinds: [animals, countries, stories, titles, numbers, tickets, pets, gifts, patience, risk]
  items: 80
  examples: 8
  trained: {rows: 500, change_rows: 60}

paper:
  kinds: [animals, countries, stories, titles, numbers, tickets, pets, gifts, patience, risk]
  items: 500
  examples: 16
  trained: {rows: 3750, change_rows: 125}
