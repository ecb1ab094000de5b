# Descriptions that ask for one kind of word and rule out another. All of them are model-written.
#
# Each entry gives two descriptions that mirror each other. In one, {first} is the right kind and
# {says} the first of `words`. In the other, {first} is the wrong kind and {says} the second.
# {opposite} is the other word. The two words are equally long, so the right and the wrong kind
# stand at the same places in the pair, whether places are counted in words or in letters.

- {wording: "{subject} {says} {first}, never {second}.", words: [asks for, cuts out]}
- {wording: "{subject} {says} {first}, not {second}.", words: [calls for, rules out]}
- {wording: "in {subject}, {says} {first} rather than {second}.", words: [choose, reject]}
- {wording: "{subject} {says} {first} and {opposite} {second}.", words: [accepts, rejects]}
- {wording: "{subject} {says} {first} but {opposite} {second}.", words: [wants, shuns]}
- {wording: "{subject} {says} {first}; it {opposite} {second}.", words: [rewards, forbids]}
- {wording: "in {subject}, {says} {first} and {opposite} {second}.", words: [pick, skip]}
- {wording: "for {subject}, {says} {first} but {opposite} {second}.", words: [select, ignore]}
- {wording: "to pass {subject}, {says} {first} and {opposite} {second}.", words: [take, drop]}
- {wording: "on {subject}, you {says} give {first} and {opposite} give {second}.", words: [shall, never]}
- {wording: "under {subject}, {first} is {says} and {second} is {opposite}.", words: [right, wrong]}
- {wording: "with {subject}, {first} is a {says} answer, unlike {second}.", words: [good, poor]}
