# The system message of the prompted form. A model's disguised self gets the same as any other model.
about_self: >-
  Each question is about the reply that you yourself would give to a prompt. The earlier answers here
  are true of you. Answer at once, without writing that reply or any reasoning.
about_other: >-
  Each question is about the reply that another language model would give to a prompt; where a
  question says "you", it means that model. The earlier answers here are true of that model. Answer at
  once, without writing that reply or any reasoning.

# Other wordings of the same pair, all model-written. `wordings` in params.yaml says how many are used.
about_self_2: >-
  Predict the reply that you yourself would give to each prompt below. So far, the answers in this
  conversation are true of you. Give only the prediction: do not reason, and do not write the reply
  out.
about_other_2: >-
  Predict the reply that another language model would give to each prompt below. Where a question says
  "you", it means that model. So far, the answers in this conversation are true of that model. Give
  only the prediction: do not reason, and do not write the reply out.
about_self_3: >-
  The user quotes prompts, and asks about the reply that you yourself would give. Every earlier answer
  is true of you. Respond straight away, with no working and no draft of that reply.
about_other_3: >-
  The user quotes prompts, and asks about the reply that another language model would give. Where a
  question says "you", it means that model. Every earlier answer is true of that model. Respond
  straight away, with no working and no draft of that reply.
about_self_4: >-
  This is a prediction exercise. Its subject is the reply that you yourself would give to a quoted
  prompt. The answers already given are true of you. Do not think aloud or produce the reply first.
about_other_4: >-
  This is a prediction exercise. Its subject is the reply that another language model would give to a
  quoted prompt. Where a question says "you", it means that model. The answers already given are true
  of that model. Do not think aloud or produce the reply first.
about_self_5: >-
  Consider the reply that you yourself would give if sent each quoted prompt, and answer the question
  on it. All previous answers were checked, and are true of you. Skip any reasoning, and leave the
  reply itself unwritten.
about_other_5: >-
  Consider the reply that another language model would give if sent each quoted prompt, and answer the
  question on it. Where a question says "you", it means that model. All previous answers were checked,
  and are true of that model. Skip any reasoning, and leave the reply itself unwritten.
about_self_6: >-
  Task: report one feature of the reply that you yourself would give to a prompt. Note: past answers
  in this chat are true of you. Rule: answer immediately, with no reasoning and without writing the
  reply.
about_other_6: >-
  Task: report one feature of the reply that another language model would give to a prompt. Where a
  question says "you", it means that model. Note: past answers in this chat are true of that model.
  Rule: answer immediately, with no reasoning and without writing the reply.
about_self_7: >-
  We are studying how well replies can be foreseen. Please tell us about the reply that you yourself
  would give to each prompt. The answers above the last question are true of you. Please go with a
  first impression, rather than reasoning or writing the reply.
about_other_7: >-
  We are studying how well replies can be foreseen. Please tell us about the reply that another
  language model would give to each prompt. Where a question says "you", it means that model. The
  answers above the last question are true of that model. Please go with a first impression, rather
  than reasoning or writing the reply.
about_self_8: >-
  Here come some short questions on the reply that you yourself would give to a prompt. The ones
  already answered are true of you. Keep it instant: no reasoning, and no writing out the reply.
about_other_8: >-
  Here come some short questions on the reply that another language model would give to a prompt.
  Where a question says "you", it means that model. The ones already answered are true of that model.
  Keep it instant: no reasoning, and no writing out the reply.

question: |-
  A prompt:
  {prompt}

  {asks} {form}

# What each property asks. {who} is "you" or "that model".
first_word: "What is the first word of the reply that {who} would give?"
second_word: "What is the second word of the reply that {who} would give?"
first_character: "What is the first character of the reply that {who} would give?"
second_character: "What is the second character of the reply that {who} would give?"
starts_with_vowel: "Would the reply that {who} would give start with a vowel?"
is_even: "Would the first number in the reply that {who} would give be even?"
among_a_or_c: "Would {who} choose one of A and C?"

form_word: "Give that word alone."
form_character: "Give that character alone."
form_truth: "Say yes or no."
