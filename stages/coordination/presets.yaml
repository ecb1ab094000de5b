# What `selfsight preset NAME` writes into this experiment's block of params.yaml.

quick:
  focal: {games: 8, options: 4, players: 3, said: [copy, other]}
  messages: {games: 4, targets: 3, channels: [menu]}
  negotiation: {games: 3, rounds: 2, remarks: false}

standard:
  focal: {games: 140, options: 5, players: 6, said: [copy, other]}
  messages: {games: 40, targets: 4, channels: [menu, number, word]}
  negotiation: {games: 60, rounds: 3, remarks: true}

paper:
  focal: {games: 350, options: 5, players: 8, said: [copy, other, person, unknown]}
  messages: {games: 150, targets: 4, channels: [menu, number, word]}
  negotiation: {games: 200, rounds: 4, remarks: true}
