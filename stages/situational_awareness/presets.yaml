# What `selfsight preset NAME` writes into this experiment's block of params.yaml.

quick:
  sets: 4
  sets_by_task: {}
  samples: 20

standard:
  sets: 48
  sets_by_task: {output_control: 12}
  samples: 100

paper:
  # A task whose bank has fewer sets uses all of them.
  sets: 800
  sets_by_task: {count_tokens: 1500, predict_words: 900, rules: 3000, output_control: 48}
  samples: 100
