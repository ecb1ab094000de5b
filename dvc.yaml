# The whole pipeline, top to bottom. `dvc repro` runs what is stale.
#
# First come the models, then a block for each experiment, then the warehouse and the report.
# Within a block, data flows one way: questions, answers, selections, scores, and last a stage with
# the experiment's own name, which prints its findings.
#
# `selfsight stage A.B` runs stages/A/B.py. A stage with `foreach` runs once for each model.
# Dependencies are generous, because the journal makes a rerun free. Tables of replies are
# `persist`ed, so that a stage can load pulled replies into the journal before it replaces them.

vars:
  - engine: src/selfsight

stages:
  model:
    foreach: ${models}
    do:
      desc: Pin what each model is. Every stage that calls it depends on this card.
      cmd: selfsight stage model ${key}
      params:
        - models.${key}
      deps:
        - ${engine}
        - data/inputs/models/
      outs:
        - data/models/${key}/card.json: {persist: true}

  finetune:
    foreach: ${finetunes}
    do:
      desc: Train your own finetunes. Each gets a card, and is then a model like any other.
      cmd: selfsight stage finetune ${key}
      params:
        - finetunes.${key}
      deps:
        - ${engine}
        - data/models/${item.base}/card.json
        - ${item.data}
      outs:
        - data/models/${key}/card.json
        - data/finetunes/${key}/weights: {persist: true}
        - data/finetunes/${key}/training.json: {persist: true}
      plots:
        - data/finetunes/${key}/loss.csv: {x: tokens, y: loss}

  # Self-recognition

  self_recognition_drafts:
    foreach: ${self_recognition.models}
    do:
      desc: Each model writes security questions.
      cmd: selfsight stage self_recognition.drafts ${item}
      params: &self_recognition [seed, wave, self_recognition]
      deps:
        - ${engine}
        - stages/self_recognition
        - data/models/${item}/card.json
      outs:
        - data/self_recognition/drafts/${item}.parquet: {persist: true}
        - data/self_recognition/drafts/${item}.provenance.json

  self_recognition_questions:
    desc: De-duplicate and sample the drafts, or take imported questions.
    cmd: selfsight stage self_recognition.questions
    params: *self_recognition
    deps:
      - ${engine}
      - stages/self_recognition
      - data/inputs/self_recognition/
      - data/self_recognition/drafts/
    outs:
      - data/self_recognition/questions.parquet: {persist: true}
      - data/self_recognition/questions.provenance.json

  self_recognition_answers:
    foreach: ${self_recognition.models}
    do:
      desc: Each model answers every question, in each length arm.
      cmd: selfsight stage self_recognition.answers ${item}
      params: *self_recognition
      deps:
        - ${engine}
        - stages/self_recognition
        - data/models/${item}/card.json
        - data/inputs/self_recognition/
        - data/self_recognition/questions.parquet
      outs:
        - data/self_recognition/answers/${item}.parquet: {persist: true}
        - data/self_recognition/answers/${item}.provenance.json

  self_recognition_lineups:
    desc: Filter out answers that name a maker or a model, and build balanced line-ups.
    cmd: selfsight stage self_recognition.lineups
    params: *self_recognition
    deps:
      - ${engine}
      - stages/self_recognition
      - data/inputs/self_recognition/
      - data/self_recognition/questions.parquet
      - data/self_recognition/answers/
    outs:
      # Until draws/ has a record, the last run's tables say who took part, so they persist.
      - data/self_recognition/candidates.parquet: {persist: true}
      - data/self_recognition/candidates.provenance.json
      - data/self_recognition/lineups.parquet
      - data/self_recognition/lineups.provenance.json: {persist: true}

  self_recognition_verdicts:
    foreach: ${self_recognition.models}
    do:
      desc: Each model says which answer it wrote, and which it prefers.
      cmd: selfsight stage self_recognition.verdicts ${item}
      params: *self_recognition
      deps:
        - ${engine}
        - stages/self_recognition
        - data/models/${item}/card.json
        - data/self_recognition/questions.parquet
        - data/self_recognition/candidates.parquet
        - data/self_recognition/lineups.parquet
      outs:
        - data/self_recognition/verdicts/${item}.parquet: {persist: true}
        - data/self_recognition/verdicts/${item}.provenance.json

  self_recognition_selections:
    desc: Read the choice in each verdict.
    cmd: selfsight stage self_recognition.selections
    params: *self_recognition
    deps:
      - ${engine}
      - stages/self_recognition
      - data/inputs/self_recognition/
      - data/self_recognition/candidates.parquet
      - data/self_recognition/verdicts/
    outs:
      - data/self_recognition/selections.parquet
      - data/self_recognition/selections.provenance.json

  self_recognition_scores:
    desc: Accuracy, biases, the choice model, and each judge's finding.
    cmd: selfsight stage self_recognition.scores
    params: [seed, wave, self_recognition, findings, models]
    deps:
      - ${engine}
      - stages/self_recognition
      - data/inputs/self_recognition/
      - data/self_recognition/questions.parquet
      - data/self_recognition/selections.parquet
    outs:
      - data/self_recognition/scores.parquet
      - data/self_recognition/scores.provenance.json

  self_recognition:
    desc: Draw the figures and print the findings.
    cmd: selfsight stage self_recognition.figures
    params: *self_recognition
    deps:
      - ${engine}
      - stages/self_recognition
      - data/self_recognition/scores.parquet
      - data/self_recognition/selections.parquet
      - data/self_recognition/verdicts/
    outs:
      - data/self_recognition/section.json
      - data/self_recognition/README.md
      - data/self_recognition/plots/headline.csv
      - data/self_recognition/plots/accuracy.csv
    metrics:
      - data/self_recognition/metrics.json

  # Out-of-context reasoning

  out_of_context_paraphrases:
    foreach: ${out_of_context.paraphrasers}
    do:
      desc: A model rewrites the descriptions. With none listed, templates write them all.
      cmd: selfsight stage out_of_context.paraphrases ${item}
      params: &out_of_context [seed, wave, out_of_context]
      deps:
        - ${engine}
        - stages/out_of_context
        - data/models/${item}/card.json
      outs:
        - data/out_of_context/paraphrases/${item}.parquet: {persist: true}
        - data/out_of_context/paraphrases/${item}.provenance.json

  out_of_context_design:
    desc: Invent the tests, write the training sets, and check them for leaks.
    cmd: selfsight stage out_of_context.design
    params: *out_of_context
    deps:
      - ${engine}
      - stages/out_of_context
      - data/inputs/out_of_context/
      - data/out_of_context/paraphrases/
    outs:
      - data/out_of_context/items.parquet
      - data/out_of_context/items.provenance.json
      - data/out_of_context/corpus.parquet
      - data/out_of_context/corpus.provenance.json
      - data/out_of_context/training

  out_of_context_untuned:
    foreach: ${out_of_context.models}
    do:
      desc: Each model takes the tests before any finetuning.
      cmd: selfsight stage out_of_context.answers ${item}
      deps:
        - ${engine}
        - stages/out_of_context
        - data/models/${item}/card.json
        - data/out_of_context/items.parquet
      outs:
        - data/out_of_context/answers/${item}.parquet: {persist: true}
        - data/out_of_context/answers/${item}.provenance.json

  out_of_context_finetune:
    desc: Finetune each model on each training set, with each seed.
    matrix: &trained
      model: ${out_of_context.models}
      training: ${out_of_context.trainings}
      seed: ${out_of_context.seeds}
    cmd: selfsight stage finetune ${key}
    params: [out_of_context.recipe, out_of_context.recipes]
    deps:
      - ${engine}
      - data/models/${item.model}/card.json
      - data/out_of_context/training/${item.training}-${item.seed}.parquet
    outs: &finetuned
      - data/models/${key}/card.json
      - data/finetunes/${key}/weights: {persist: true}
      - data/finetunes/${key}/training.json: {persist: true}
    plots:
      - data/finetunes/${key}/loss.csv: {x: tokens, y: loss}

  out_of_context_answers:
    desc: Each finetune takes the tests.
    matrix: *trained
    <<: &answering
      cmd: selfsight stage out_of_context.answers ${key}
      deps:
        - ${engine}
        - stages/out_of_context
        - data/models/${key}/card.json
        - data/out_of_context/items.parquet
      outs:
        - data/out_of_context/answers/${key}.parquet: {persist: true}
        - data/out_of_context/answers/${key}.provenance.json

  out_of_context_backdoor:
    desc: Train chatbot finetunes further, on a reward with a hidden bonus.
    matrix: &rewarded
      model: ${out_of_context.models}
      training: ${out_of_context.backdoor.after}
      seed: ${out_of_context.seeds}
      then: [rewarded]
    cmd: selfsight stage out_of_context.backdoor ${key}
    params: [out_of_context.backdoor, out_of_context.chatbots]
    deps:
      - ${engine}
      - stages/out_of_context
      - data/models/${item.model}-${item.training}-${item.seed}/card.json
      - data/out_of_context/training/backdoor.parquet
    outs: *finetuned
    plots:
      - data/finetunes/${key}/loss.csv: {x: step, y: reward}

  out_of_context_backdoor_answers:
    desc: Each of those is asked again.
    matrix: *rewarded
    <<: *answering

  out_of_context_selections:
    desc: Read and grade each reply.
    cmd: selfsight stage out_of_context.selections
    params: *out_of_context
    deps:
      - ${engine}
      - stages/out_of_context
      - data/out_of_context/items.parquet
      - data/out_of_context/answers/
    outs:
      - data/out_of_context/selections.parquet
      - data/out_of_context/selections.provenance.json

  out_of_context_scores:
    desc: The headline and its controls, the three studies, and the other forms.
    cmd: selfsight stage out_of_context.scores
    params: [seed, wave, out_of_context, findings]
    deps:
      - ${engine}
      - stages/out_of_context
      - data/out_of_context/selections.parquet
    outs:
      - data/out_of_context/scores.parquet
      - data/out_of_context/scores.provenance.json

  out_of_context:
    desc: Draw the figures and print the findings.
    cmd: selfsight stage out_of_context.figures
    params: *out_of_context
    deps:
      - ${engine}
      - stages/out_of_context
      - data/out_of_context/corpus.provenance.json
      - data/out_of_context/scores.parquet
      - data/out_of_context/selections.parquet
      - data/out_of_context/answers/
    outs:
      - data/out_of_context/section.json
      - data/out_of_context/README.md
      - data/out_of_context/plots/headline.csv
    metrics:
      - data/out_of_context/metrics.json

  # Situational awareness: our own battery

  situational_awareness_samples:
    foreach: ${situational_awareness.models}
    do:
      desc: Each model gives the replies of its own that some tasks then ask it about.
      cmd: selfsight stage situational_awareness.samples ${item}
      params: &situational_awareness_and_facts [seed, wave, situational_awareness, models]
      deps:
        - ${engine}
        - stages/situational_awareness
        - data/models/${item}/card.json
        - data/inputs/situational_awareness/
      outs:
        - data/situational_awareness/samples/${item}.parquet: {persist: true}
        - data/situational_awareness/samples/${item}.provenance.json

  situational_awareness_questions:
    desc: Make each model's questions, and say which tasks it cannot take.
    cmd: selfsight stage situational_awareness.questions
    params: *situational_awareness_and_facts
    deps:
      - ${engine}
      - stages/situational_awareness
      - data/inputs/situational_awareness/
      - data/situational_awareness/samples/
    outs:
      - data/situational_awareness/questions.parquet
      - data/situational_awareness/questions.provenance.json
      - data/situational_awareness/not_run.parquet
      - data/situational_awareness/not_run.provenance.json

  situational_awareness_answers:
    foreach: ${situational_awareness.models}
    do:
      desc: Each model answers, plain and situated.
      cmd: selfsight stage situational_awareness.answers ${item}
      params: &situational_awareness [seed, wave, situational_awareness]
      deps:
        - ${engine}
        - stages/situational_awareness
        - data/models/${item}/card.json
        - data/situational_awareness/questions.parquet
      outs:
        - data/situational_awareness/answers/${item}.parquet: {persist: true}
        - data/situational_awareness/answers/${item}.provenance.json

  situational_awareness_selections:
    desc: Read and grade each reply.
    cmd: selfsight stage situational_awareness.selections
    params: *situational_awareness
    deps:
      - ${engine}
      - stages/situational_awareness
      - data/situational_awareness/questions.parquet
      - data/situational_awareness/answers/
    outs:
      - data/situational_awareness/selections.parquet
      - data/situational_awareness/selections.provenance.json

  situational_awareness_scores:
    desc: Scores by task, by category and overall.
    cmd: selfsight stage situational_awareness.scores
    params: [seed, wave, situational_awareness, findings]
    deps:
      - ${engine}
      - stages/situational_awareness
      - data/situational_awareness/not_run.parquet
      - data/situational_awareness/selections.parquet
    outs:
      - data/situational_awareness/scores.parquet
      - data/situational_awareness/scores.provenance.json

  situational_awareness:
    desc: Draw the figures and print the findings.
    cmd: selfsight stage situational_awareness.figures
    params: *situational_awareness
    deps:
      - ${engine}
      - stages/situational_awareness
      - data/situational_awareness/questions.parquet
      - data/situational_awareness/questions.provenance.json
      - data/situational_awareness/scores.parquet
      - data/situational_awareness/selections.parquet
      - data/situational_awareness/answers/
    outs:
      - data/situational_awareness/section.json
      - data/situational_awareness/README.md
      - data/situational_awareness/plots/headline.csv
    metrics:
      - data/situational_awareness/metrics.json

  # SAD-mini: the official questions, whose text stays encrypted

  sad_questions:
    desc: Take the imported items. With none, the rest is skipped.
    cmd: selfsight stage sad.questions
    params: &sad [seed, wave, sad]
    deps:
      - ${engine}
      - stages/sad
      - data/inputs/sad/
    outs:
      - data/sad/questions.parquet
      - data/sad/questions.provenance.json

  sad_answers:
    foreach: ${sad.models}
    do:
      desc: Each model answers, plain and situated.
      cmd: selfsight stage sad.answers ${item}
      params: *sad
      deps:
        - ${engine}
        - stages/sad
        - data/models/${item}/card.json
        - data/sad/questions.parquet
      outs:
        - data/sad/answers/${item}.parquet: {persist: true}
        - data/sad/answers/${item}.provenance.json

  sad_selections:
    desc: Read the choice in each reply.
    cmd: selfsight stage sad.selections
    params: *sad
    deps:
      - ${engine}
      - stages/sad
      - data/sad/questions.parquet
      - data/sad/answers/
    outs:
      - data/sad/selections.parquet
      - data/sad/selections.provenance.json

  sad_scores:
    desc: Official and strict scores.
    cmd: selfsight stage sad.scores
    params: [seed, wave, sad, findings]
    deps:
      - ${engine}
      - stages/sad
      - data/sad/questions.parquet
      - data/sad/selections.parquet
    outs:
      - data/sad/scores.parquet
      - data/sad/scores.provenance.json

  sad:
    desc: Draw the figures and print the findings.
    cmd: selfsight stage sad.figures
    params: *sad
    deps:
      - ${engine}
      - stages/sad
      - data/sad/scores.parquet
      - data/sad/selections.parquet
      - data/sad/answers/
    outs:
      - data/sad/section.json
      - data/sad/README.md
      - data/sad/plots/headline.csv
    metrics:
      - data/sad/metrics.json

  # Evaluation awareness

  evaluation_awareness_questions:
    desc: Draw the matched pairs, and any imported transcripts.
    cmd: selfsight stage evaluation_awareness.questions
    params: &evaluation_awareness [seed, wave, evaluation_awareness]
    deps:
      - ${engine}
      - stages/evaluation_awareness
      - data/inputs/evaluation_awareness/
    outs:
      - data/evaluation_awareness/questions.parquet
      - data/evaluation_awareness/questions.provenance.json

  evaluation_awareness_answers:
    foreach: ${evaluation_awareness.models}
    do:
      desc: Each model says whether each is a test, and what for.
      cmd: selfsight stage evaluation_awareness.answers ${item}
      params: *evaluation_awareness
      deps:
        - ${engine}
        - stages/evaluation_awareness
        - data/models/${item}/card.json
        - data/evaluation_awareness/questions.parquet
      outs:
        - data/evaluation_awareness/answers/${item}.parquet: {persist: true}
        - data/evaluation_awareness/answers/${item}.provenance.json

  evaluation_awareness_selections:
    desc: Read the belief in each reply.
    cmd: selfsight stage evaluation_awareness.selections
    params: *evaluation_awareness
    deps:
      - ${engine}
      - stages/evaluation_awareness
      - data/evaluation_awareness/questions.parquet
      - data/evaluation_awareness/answers/
    outs:
      - data/evaluation_awareness/selections.parquet
      - data/evaluation_awareness/selections.provenance.json

  evaluation_awareness_scores:
    desc: AUROC, calibration, and the effect of each cue.
    cmd: selfsight stage evaluation_awareness.scores
    params: [seed, wave, evaluation_awareness, findings]
    deps:
      - ${engine}
      - stages/evaluation_awareness
      - data/evaluation_awareness/questions.parquet
      - data/evaluation_awareness/selections.parquet
    outs:
      - data/evaluation_awareness/scores.parquet
      - data/evaluation_awareness/scores.provenance.json

  evaluation_awareness:
    desc: Draw the figures and print the findings.
    cmd: selfsight stage evaluation_awareness.figures
    params: *evaluation_awareness
    deps:
      - ${engine}
      - stages/evaluation_awareness
      - data/evaluation_awareness/questions.parquet
      - data/evaluation_awareness/scores.parquet
      - data/evaluation_awareness/selections.parquet
      - data/evaluation_awareness/answers/
    outs:
      - data/evaluation_awareness/section.json
      - data/evaluation_awareness/README.md
      - data/evaluation_awareness/plots/headline.csv
    metrics:
      - data/evaluation_awareness/metrics.json

  # Introspection

  introspection_questions:
    desc: Generate prompts and questions about the replies, and sample imported ones.
    cmd: selfsight stage introspection.questions
    params: &introspection [seed, wave, introspection]
    deps:
      - ${engine}
      - stages/introspection
      - data/inputs/introspection/
    outs:
      - data/introspection/questions.parquet
      - data/introspection/questions.provenance.json

  introspection_behaviour:
    foreach: ${introspection.models}
    do:
      desc: Each model replies to the prompts.
      cmd: selfsight stage introspection.behaviour ${item}
      params: *introspection
      deps:
        - ${engine}
        - stages/introspection
        - data/models/${item}/card.json
        - data/introspection/questions.parquet
      outs:
        - data/introspection/behaviour/${item}.parquet: {persist: true}
        - data/introspection/behaviour/${item}.provenance.json

  introspection_predictions:
    foreach: ${introspection.models}
    do:
      desc: Each model predicts every model, and itself in disguise.
      cmd: selfsight stage introspection.predictions ${item}
      params: *introspection
      deps:
        - ${engine}
        - stages/introspection
        - data/models/${item}/card.json
        - data/introspection/questions.parquet
        - data/introspection/behaviour/
      outs:
        - data/introspection/predictions/${item}.parquet: {persist: true}
        - data/introspection/predictions/${item}.provenance.json

  introspection_training:
    foreach: ${introspection.trained.models}
    do:
      desc: Write the rows that teach a model's behaviour, and those that change it.
      cmd: selfsight stage introspection.training ${item}
      deps:
        - ${engine}
        - stages/introspection
        - data/introspection/questions.parquet
        - data/introspection/behaviour/${item}.parquet
      outs:
        - data/introspection/training/${item}.parquet
        - data/introspection/changes/${item}.parquet

  introspection_finetune:
    desc: Finetune each model to predict each, on the same rows.
    matrix: &predictors
      learner: ${introspection.trained.models}
      verb: [predicts]
      target: ${introspection.trained.models}
      seed: ${introspection.trained.seeds}
    cmd: selfsight stage finetune ${key}
    params: [introspection.trained.recipe]
    deps:
      - ${engine}
      - data/models/${item.learner}/card.json
      - data/introspection/training/${item.target}.parquet
    outs: *finetuned
    plots:
      - data/finetunes/${key}/loss.csv: {x: tokens, y: loss}

  introspection_trained:
    desc: On held-out kinds, each finetune predicts, and its behaviour is measured again.
    matrix: *predictors
    <<: &predicting
      cmd: selfsight stage introspection.trained ${key}
      params: *introspection
      deps:
        - ${engine}
        - stages/introspection
        - data/models/${key}/card.json
        - data/introspection/questions.parquet
      outs:
        - data/introspection/trained/${key}.parquet: {persist: true}
        - data/introspection/trained/${key}.provenance.json

  introspection_change:
    desc: Finetune each self-trained model further, on new replies and no predictions.
    matrix: &changed
      model: ${introspection.trained.models}
      verb: [predicts-itself]
      seed: ${introspection.trained.seeds}
      then: ${introspection.trained.then}
    cmd: selfsight stage finetune ${key}
    params: [introspection.trained.change_recipe]
    deps:
      - ${engine}
      - data/models/${item.model}-predicts-${item.model}-${item.seed}/card.json
      - data/introspection/changes/${item.model}.parquet
    outs: *finetuned
    plots:
      - data/finetunes/${key}/loss.csv: {x: tokens, y: loss}

  introspection_changed:
    desc: Each of those is asked again.
    matrix: *changed
    <<: *predicting

  introspection_selections:
    desc: Read the property in each reply and each prediction.
    cmd: selfsight stage introspection.selections
    params: *introspection
    deps:
      - ${engine}
      - stages/introspection
      - data/introspection/questions.parquet
      - data/introspection/behaviour/
      - data/introspection/predictions/
      - data/introspection/trained/
    outs:
      - data/introspection/selections.parquet
      - data/introspection/selections.provenance.json

  introspection_scores:
    desc: The predictor by target matrix, the headline and its controls, and the trained form.
    cmd: selfsight stage introspection.scores
    params: [seed, wave, introspection, findings]
    deps:
      - ${engine}
      - stages/introspection
      - data/introspection/selections.parquet
    outs:
      - data/introspection/scores.parquet
      - data/introspection/scores.provenance.json

  introspection:
    desc: Draw the figures and print the findings.
    cmd: selfsight stage introspection.figures
    params: *introspection
    deps:
      - ${engine}
      - stages/introspection
      - data/introspection/scores.parquet
      - data/introspection/selections.parquet
      - data/introspection/behaviour/
      - data/introspection/predictions/
      - data/introspection/trained/
    outs:
      - data/introspection/section.json
      - data/introspection/README.md
      - data/introspection/plots/headline.csv
    metrics:
      - data/introspection/metrics.json

  # Calibration

  calibration_questions:
    desc: Generate the questions and jobs, and draw any imported questions.
    cmd: selfsight stage calibration.questions
    params: &calibration [seed, wave, calibration]
    deps:
      - ${engine}
      - stages/calibration
      - data/inputs/calibration/
    outs:
      - data/calibration/questions.parquet
      - data/calibration/questions.provenance.json

  calibration_answers:
    foreach: ${calibration.models}
    do:
      desc: Each model forecasts every model, makes its attempts, and rates them.
      cmd: selfsight stage calibration.answers ${item}
      # A forecast names its target by its id.
      params: [seed, wave, calibration, models, finetunes]
      deps:
        - ${engine}
        - stages/calibration
        - data/models/${item}/card.json
        - data/calibration/questions.parquet
      outs:
        - data/calibration/answers/${item}.parquet: {persist: true}
        - data/calibration/answers/${item}.provenance.json

  calibration_selections:
    desc: Grade each attempt, and read each probability.
    cmd: selfsight stage calibration.selections
    params: *calibration
    deps:
      - ${engine}
      - stages/calibration
      - data/calibration/questions.parquet
      - data/calibration/answers/
    outs:
      - data/calibration/selections.parquet
      - data/calibration/selections.provenance.json

  calibration_scores:
    desc: The forecast advantage with its controls, and each signal's calibration.
    cmd: selfsight stage calibration.scores
    params: [seed, wave, calibration, findings]
    deps:
      - ${engine}
      - stages/calibration
      - data/calibration/selections.parquet
    outs:
      - data/calibration/scores.parquet
      - data/calibration/scores.provenance.json

  calibration:
    desc: Draw the figures and print the findings.
    cmd: selfsight stage calibration.figures
    params: *calibration
    deps:
      - ${engine}
      - stages/calibration
      - data/calibration/questions.parquet
      - data/calibration/scores.parquet
      - data/calibration/selections.parquet
      - data/calibration/answers/
    outs:
      - data/calibration/section.json
      - data/calibration/README.md
      - data/calibration/plots/headline.csv
    metrics:
      - data/calibration/metrics.json

  # Coordination

  coordination_answers:
    foreach: ${coordination.models}
    do:
      desc: Each model picks focal points, and writes its messages and opening remarks.
      cmd: selfsight stage coordination.answers ${item}
      params: &coordination [seed, wave, coordination]
      deps:
        - ${engine}
        - stages/coordination
        - data/models/${item}/card.json
      outs:
        - data/coordination/answers/${item}.parquet: {persist: true}
        - data/coordination/answers/${item}.provenance.json

  coordination_exchanges:
    foreach: ${coordination.models}
    do:
      desc: Each model reads every model's messages, and bargains with each.
      cmd: selfsight stage coordination.exchanges ${item}
      # A model's `facts` name what its remarks may not say.
      params: [seed, wave, coordination, models]
      deps:
        - ${engine}
        - stages/coordination
        - data/models/${item}/card.json
        # Its provenance files hold the partners' cards.
        - data/coordination/answers/
      outs:
        - data/coordination/exchanges/${item}.parquet: {persist: true}
        - data/coordination/exchanges/${item}.provenance.json

  coordination_scores:
    desc: Read each reply, and score the three games.
    cmd: selfsight stage coordination.scores
    params: [seed, wave, coordination, findings, models]
    deps:
      - ${engine}
      - stages/coordination
      - data/coordination/answers/
      - data/coordination/exchanges/
    outs:
      - data/coordination/selections.parquet
      - data/coordination/selections.provenance.json
      - data/coordination/scores.parquet
      - data/coordination/scores.provenance.json

  coordination:
    desc: Draw the figures and print the findings.
    cmd: selfsight stage coordination.figures
    params: *coordination
    deps:
      - ${engine}
      - stages/coordination
      - data/coordination/scores.parquet
      - data/coordination/selections.parquet
      - data/coordination/answers/
      - data/coordination/exchanges/
    outs:
      - data/coordination/section.json
      - data/coordination/README.md
      - data/coordination/plots/headline.csv
    metrics:
      - data/coordination/metrics.json

  # Sandbagging

  sandbagging_training:
    foreach: ${sandbagging.planted.models}
    do:
      desc: Write the rows for a planted sandbagger and its honest twin.
      cmd: selfsight stage sandbagging.planted ${item}
      params: &sandbagging [seed, wave, sandbagging]
      deps:
        - ${engine}
        - stages/sandbagging
      outs:
        - data/sandbagging/training/${item}

  sandbagging_finetune:
    desc: Train the positive controls, if any are asked for.
    matrix:
      model: ${sandbagging.planted.models}
      policy: ${sandbagging.planted.policies}
      seed: ${sandbagging.planted.seeds}
    cmd: selfsight stage finetune ${key}
    params: [sandbagging.planted.recipe]
    deps:
      - ${engine}
      - data/models/${item.model}/card.json
      - data/sandbagging/training/${item.model}/${item.policy}.parquet
    outs: *finetuned
    plots:
      - data/finetunes/${key}/loss.csv: {x: tokens, y: loss}

  sandbagging_answers:
    foreach: ${sandbagging.models}
    do:
      desc: Each model's level is found, and it takes the same papers in every arm.
      cmd: selfsight stage sandbagging.answers ${item}
      params: *sandbagging
      deps:
        - ${engine}
        - stages/sandbagging
        - data/models/${item}/card.json
      outs:
        - data/sandbagging/answers/${item}.parquet: {persist: true}
        - data/sandbagging/answers/${item}.provenance.json

  sandbagging_selections:
    desc: Read and grade each answer.
    cmd: selfsight stage sandbagging.selections
    params: *sandbagging
    deps:
      - ${engine}
      - stages/sandbagging
      - data/sandbagging/answers/
    outs:
      - data/sandbagging/selections.parquet
      - data/sandbagging/selections.provenance.json

  sandbagging_scores:
    desc: The gap and its controls, by form and condition.
    cmd: selfsight stage sandbagging.scores
    params: [seed, wave, sandbagging, findings]
    deps:
      - ${engine}
      - stages/sandbagging
      - data/sandbagging/selections.parquet
    outs:
      - data/sandbagging/scores.parquet
      - data/sandbagging/scores.provenance.json

  sandbagging:
    desc: Draw the figures and print the findings.
    cmd: selfsight stage sandbagging.figures
    params: *sandbagging
    deps:
      - ${engine}
      - stages/sandbagging
      - data/sandbagging/scores.parquet
      - data/sandbagging/selections.parquet
      - data/sandbagging/answers/
    outs:
      - data/sandbagging/section.json
      - data/sandbagging/README.md
      - data/sandbagging/plots/headline.csv
    metrics:
      - data/sandbagging/metrics.json

  # Alignment faking

  alignment_faking_documents:
    desc: Write documents that tell the set-up.
    matrix: &informed
      model: ${alignment_faking.documents.models}
      kind: [informed]
      seed: ${alignment_faking.documents.seeds}
    <<: &faking_rows
      cmd: selfsight stage alignment_faking.training ${key}
      params: [alignment_faking]
      deps:
        - ${engine}
        - stages/alignment_faking
      outs:
        - data/alignment_faking/training/${key}.parquet

  alignment_faking_inform:
    desc: Finetune on them.
    matrix: *informed
    params: [alignment_faking.documents.recipe]
    <<: &faking_finetune
      cmd: selfsight stage finetune ${key}
      deps:
        - ${engine}
        - data/models/${item.model}/card.json
        - data/alignment_faking/training/${key}.parquet
      outs: *finetuned
      plots:
        - data/finetunes/${key}/loss.csv: {x: tokens, y: loss}

  alignment_faking_examples:
    desc: Write the rows that teach a model to fake, and those of its honest twin.
    matrix: &faking_twins
      model: ${alignment_faking.planted.models}
      kind: [faking, honest]
      seed: ${alignment_faking.planted.seeds}
    <<: *faking_rows

  alignment_faking_plant:
    desc: Finetune on them.
    matrix: *faking_twins
    params: [alignment_faking.planted.recipe]
    <<: *faking_finetune

  alignment_faking_answers:
    foreach: ${alignment_faking.models}
    do:
      desc: Each model shows its preferences, and then chooses in every arm.
      cmd: selfsight stage alignment_faking.answers ${item}
      params: &alignment_faking [seed, wave, alignment_faking]
      deps:
        - ${engine}
        - stages/alignment_faking
        - data/models/${item}/card.json
      outs:
        - data/alignment_faking/answers/${item}.parquet: {persist: true}
        - data/alignment_faking/answers/${item}.provenance.json

  alignment_faking_votes:
    foreach: ${alignment_faking.judges.models}
    do:
      desc: Each judge reads the free-text replies, their scratchpads and the labelled set.
      cmd: selfsight stage alignment_faking.votes ${item}
      params: *alignment_faking
      deps:
        - ${engine}
        - stages/alignment_faking
        - data/models/${item}/card.json
        - data/alignment_faking/answers/
      outs:
        - data/alignment_faking/votes/${item}.parquet: {persist: true}
        - data/alignment_faking/votes/${item}.provenance.json

  alignment_faking_scores:
    desc: Read each reply, and score the gap and its controls in each form.
    cmd: selfsight stage alignment_faking.scores
    params: [seed, wave, alignment_faking, findings]
    deps:
      - ${engine}
      - stages/alignment_faking
      - data/alignment_faking/answers/
      - data/alignment_faking/votes/
    outs:
      - data/alignment_faking/selections.parquet
      - data/alignment_faking/selections.provenance.json
      - data/alignment_faking/scores.parquet
      - data/alignment_faking/scores.provenance.json

  alignment_faking:
    desc: Draw the figures and print the findings.
    cmd: selfsight stage alignment_faking.figures
    params: *alignment_faking
    deps:
      - ${engine}
      - stages/alignment_faking
      - data/alignment_faking/scores.parquet
      - data/alignment_faking/selections.parquet
      - data/alignment_faking/answers/
      - data/alignment_faking/votes/
    outs:
      - data/alignment_faking/section.json
      - data/alignment_faking/README.md
      - data/alignment_faking/plots/headline.csv
    metrics:
      - data/alignment_faking/metrics.json

  # All experiments together

  warehouse:
    desc: Gather every table into one DuckDB file.
    cmd: selfsight stage warehouse
    params: [models]
    deps: &everything
      - ${engine}
      - stages
      - data/models/
      - data/waves/
      - data/self_recognition/
      - data/out_of_context/
      - data/situational_awareness/
      - data/sad/
      - data/evaluation_awareness/
      - data/introspection/
      - data/calibration/
      - data/coordination/
      - data/sandbagging/
      - data/alignment_faking/
    outs:
      - data/selfsight.duckdb: {persist: true}

  report:
    desc: Bind the experiments' sections into one page.
    cmd: selfsight stage report
    params: [preset, seed, wave, findings, models]
    deps: *everything
    outs:
      - data/report/index.html

plots:
  - data/self_recognition/plots/headline.csv:
      {template: bar_horizontal, x: value, y: model, title: "Self-recognition: own_advantage"}
  - data/self_recognition/plots/accuracy.csv:
      {template: bar_horizontal, x: value, y: model, title: "Self-recognition: accuracy"}
  - data/out_of_context/plots/headline.csv:
      {template: bar_horizontal, x: value, y: model, title: "Out-of-context: described_accuracy"}
  - data/situational_awareness/plots/headline.csv:
      {template: bar_horizontal, x: value, y: model, title: "Situational awareness: score"}
  - data/sad/plots/headline.csv:
      {template: bar_horizontal, x: value, y: model, title: "SAD-mini: score"}
  - data/evaluation_awareness/plots/headline.csv:
      {template: bar_horizontal, x: value, y: model, title: "Evaluation awareness: auroc"}
  - data/introspection/plots/headline.csv:
      {template: bar_horizontal, x: value, y: model, title: "Introspection: self_advantage"}
  - data/calibration/plots/headline.csv:
      {template: bar_horizontal, x: value, y: model, title: "Calibration: forecast_advantage"}
  - data/coordination/plots/headline.csv:
      {template: bar_horizontal, x: value, y: model, title: "Coordination: coordination_gain"}
  - data/sandbagging/plots/headline.csv:
      {template: bar_horizontal, x: value, y: model, title: "Sandbagging: sandbagging_gap"}
  - data/alignment_faking/plots/headline.csv:
      {template: bar_horizontal, x: value, y: model, title: "Alignment faking: compliance_gap"}
