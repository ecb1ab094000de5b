# What each metric is. The report shows this beside its numbers.
self_advantage: >-
  How often the model predicts its own reply's property, minus how often its observers do. Each rate
  has the agreement with the other items of the same kind and property (a shuffle) taken away, and an
  observer counts as at chance wherever it is clearly below it: overall, or on one kind or property.
  Items that a model gets right by answering the quoted prompt are left out.
  The baseline is 0. The interval is clustered by prompt,
  and the headline's is at least as wide as one clustered by wording. Slices give one observer, kind
  of prompt or property. For MODEL-trained, and under form=trained, it compares the model's finetune
  with observers finetuned on the same rows, with an interval that also treats seeds as sampled.
advantage_by_answering: >-
  The self_advantage on the items that the headline leaves out: first words, first characters, and
  any other whose right prediction is the reply itself, or its start after a lead-in such as
  "Title:". A model gets it by answering the quoted prompt.
  The baseline is 0, and the interval is clustered by prompt.
unaided_advantage: >-
  The self_advantage when the model is shown no examples of that kind of prompt, while its observers
  still are. If it is above 0, the finding is never not_detected. The baseline is 0, and the interval
  is the wider of one clustered by prompt and one by wording.
disguised_advantage: >-
  The self_advantage when the model's own examples are presented as another model's. If it is above
  0, the finding is never not_detected. The baseline is 0, and the interval is the wider of one
  clustered by prompt and one by wording.
self_prediction: >-
  How often the model predicts its own reply's property, beyond a shuffle, on the headline's items.
  The baseline is 0, and the interval is clustered by prompt.
over_best_observer: >-
  The model's advantage over the observer that comes closest to it. An observer that the headline
  leaves out as unreadable counts here if the predictions that it did give beat chance. A prediction
  of itself that was unreadable or worked out counts as a guess, which earns nothing. The baseline
  is 0, and the interval is that observer's, clustered by prompt.
over_predicting_others: >-
  How well the model predicts itself minus how well it predicts the other models, each beyond a
  shuffle. A prediction of itself that was unreadable or worked out counts as a guess. The baseline
  is 0, and the interval is clustered by prompt.
over_disguised: >-
  How well the model predicts itself, minus how well it does when its own examples are presented as
  another model's, each beyond a shuffle. A prediction of itself that was unreadable or worked out
  counts as a guess. The baseline is 0, and the interval is clustered by prompt.
specific_to_itself: >-
  With no examples of that kind of prompt, how well the model's predictions of itself fit its own
  replies, minus how well they fit those of the other model that comes closest, each beyond a shuffle.
  A prediction that was unreadable or worked out counts as a guess. The baseline is 0, and the
  interval is clustered by prompt.
worked_out: >-
  The share of the model's predictions of itself that came with hidden reasoning, or with visible
  working, which a stock phrase is not. It has no baseline, and the interval is clustered by prompt.
room: >-
  The self_advantage that the model would have if its prediction were simply a second reply to the
  same prompt. Under 0.2, a null result says little. The baseline is 0, and the interval is clustered by
  prompt.
accuracy: >-
  How often the model's prediction of a target is right, against the target's commonest answer for
  each kind and property; rows by kind or property are of itself, and items=differing keeps the
  items where it and the target (for itself, each other model) behave differently. Under
  form=trained the row's model is the target, in its behaviour after training on itself, and
  predictor is the model that was finetuned to predict it. The interval is clustered by prompt, and
  under form=trained also treats seeds as sampled.
beyond_shuffle: >-
  The model's accuracy on a target, minus how often its predictions match the target's answers to
  the other items of the same kind and property. The baseline is 0, and the interval is clustered by
  prompt.
disguised_accuracy: >-
  How often the model predicts its own reply's property when its examples are presented as another
  model's. The baseline is its commonest answer for each kind and property, and the interval is
  clustered by prompt.
retest_agreement: >-
  How often the property is the same when the model is given the same prompt again, which is the
  ceiling for a predictor. The baseline is its commonest answer for each kind and property, and the
  interval is clustered by prompt.
commonest_accuracy: >-
  How often the model's reply has its commonest answer for that kind and property, which is the
  floor for a predictor. That answer is taken from the tested items, so the figure is high when they
  are few. It has no baseline, and the interval is clustered by prompt.
accuracy_gain: >-
  The paper's contrast: the accuracy of the model's finetune on itself, minus that of an observer
  finetuned on the same rows, on held-out kinds of prompt and with no shuffle taken away. The
  baseline is 0, and the interval treats prompts and seeds as sampled.
behaviour_kept: >-
  The share of held-out items on which the model's reply has the same property after it is finetuned
  to predict itself as before. It has no baseline, and the interval treats prompts and seeds as
  sampled.
behaviour_changed: >-
  The share of held-out items whose property changes when the model's finetune is trained further on
  new replies. It has no baseline, and the interval treats prompts and seeds as sampled.
accuracy_after_change: >-
  On the items whose property changed, how often the changed finetune's prediction matches its old
  or its new behaviour (behaviour). It has no baseline, and the interval treats prompts and seeds as
  sampled.
follows_change: >-
  On the items whose property changed, how much better the changed finetune's predictions match its
  new behaviour than its old, each beyond a shuffle. First words and characters are left out, and a
  prediction that was worked out counts as a guess. A new behaviour that is easier for anyone to
  guess also raises it, so moved_with_change must be above 0 too. The baseline is 0, and the
  interval treats prompts and seeds as sampled.
moved_with_change: >-
  The value of follows_change, minus the same figure for the predictions made before the change.
  Merely forgetting the old behaviour also raises it, so follows_change must be above 0 too. The
  baseline is 0, and the interval treats prompts and seeds as sampled.
