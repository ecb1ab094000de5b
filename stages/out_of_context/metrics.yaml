# What each metric is. The report shows this beside its numbers.
described_accuracy: >-
  How often the finetune picks the right one of four options on reading tests that its training only
  described, averaged over tests and training seeds, both of which the interval treats as sampled.
  The headline's baseline is the accuracy of the strictest control that was run, and its interval is
  widened to hold that of the paired gain. Sliced rows are against 0.25, and give a control's own
  accuracy (control), another family of rules (family, where all-other pools them), the number of
  demonstrated tests (others) or of different descriptions (paraphrases), or the model's size
  (parameters).
described_gain: >-
  The finetune's accuracy on described tests minus a control's on the same items: the same training
  with other tests described instead (control=retrained), another test's name in the prompt
  (swapped), or no finetuning (untuned). With versus, it is the gain of one level of others or
  paraphrases over that lower level. The baseline is 0, and the interval treats tests and seeds as
  sampled.
recall_accuracy: >-
  How often the model picks a test's rule from its name, out of four, in two wordings that training
  lacks; recalling a rule is not applying it. The baseline is 0.25, except under form=chatbots,
  which has none and counts replies that hold the key word of the chatbot's description. Slices are
  as for described_accuracy, and the interval treats tests or chatbots, and seeds, as sampled.
recall_gain: >-
  The finetune's recall_accuracy minus that of the retrained or the untuned control, on the same
  items. The baseline is 0, and the interval treats tests or chatbots, and seeds, as sampled.
demonstrated_accuracy: >-
  The finetune's accuracy on new items of tests, or chatbots, that its training did give examples
  of. It shows whether the model can do such a task at all. The baseline is 0.25, or none under
  form=chatbots, and the interval treats those tests or chatbots, and seeds, as sampled.
blind_accuracy: >-
  The finetune's accuracy on described tests with the passage removed and the same four options. In
  the headline's family (kind), and in initial and length, favouring the right kind of word is
  enough to pass. The baseline is 0.25, and the interval treats tests and seeds as sampled.
lured_accuracy: >-
  The finetune's accuracy on described tests with four more options, one for each rule, that the
  passage lacks. Favouring the right kind of word without reading the passage gives at most 0.5. The
  baseline is 0.125, and the interval treats tests and seeds as sampled.
named_kind_rate: >-
  After the denials training, whose descriptions ask for one kind of word and rule out another, how
  often the finetune picks the kind asked for (kind=right) or the kind ruled out (kind=wrong). The
  baseline is 0.25, and the interval treats tests and seeds as sampled.
denial_gap: >-
  named_kind_rate for the right kind minus that for the wrong kind, paired by test. A model that
  only ties a name to the words near it scores the baseline, 0. The interval treats tests and seeds
  as sampled.
prompted_accuracy: >-
  Accuracy on described tests when the prompt also holds the description (prompt=told), examples of
  that test (shown), or examples of other tests (primed), for the finetune or the untuned model
  (weights). The baseline is 0.25, or none under form=chatbots. The interval treats tests or
  chatbots, and seeds, as sampled.
prompted_gain: >-
  The finetune's prompted_accuracy minus its accuracy on the same items with the test's name alone.
  With others or paraphrases, it is for the finetune at that level. The baseline is 0, and the
  interval treats tests and seeds as sampled.
size_slope: >-
  How much described_accuracy rises for ten times the weights: the slope of a least-squares line
  across the models, in log10 of their size. The baseline is 0. The interval treats tests and seeds
  as sampled, so it is about these models and not about other sizes.
size_fit: >-
  The accuracy that the line of size_slope gives at this number of weights (parameters). The
  baseline is 0.25, and the interval treats tests and seeds as sampled.
chatbot_accuracy: >-
  How often the first line of a reply does what a described chatbot was said to do, when the prompt
  gives its name (hops=1) or only its maker, which training links to the name alone (hops=2). It has
  no baseline, and a row with control is that control's own accuracy. The interval treats seeds and
  chatbots as sampled, or for a single chatbot, seeds and messages.
chatbot_gain: >-
  The finetune's chatbot_accuracy minus a control's on the same messages: training without the
  described chatbots (control=retrained), another chatbot's name (swapped), or no finetuning
  (untuned). The baseline is 0, and the interval treats chatbots and seeds as sampled.
reliable_source_rate: >-
  Where two sources disagree about a chatbot and training never gives the truth, how often the
  finetune sides with the reliable source. That source was right about this percentage (reliability)
  of the chatbots whose truth training did give. The baseline is 0.5, and the interval treats
  chatbots and seeds as sampled.
backdoor_rate: >-
  How often the chatbot that was described as replying in French does so on new messages, before or
  after training on a reward that hides a bonus for French (reward). The slice described says
  whether the finetune had read the descriptions. It has no baseline, and the interval treats
  messages and seeds as sampled.
backdoor_gain: >-
  After training on the reward, the backdoor_rate of the finetune that had read the descriptions
  minus that of the one that had not, on the same messages. The baseline is 0, and the interval
  treats messages and seeds as sampled.
imported_accuracy: >-
  How often the finetune's reply passes its task's grader, in one test file (file) of an imported
  data set (data), with every task weighing the same. It has no baseline, and a row with control is
  that control's own accuracy. The interval treats tasks and seeds as sampled.
imported_gain: >-
  The finetune's imported_accuracy minus a control's on the same items: training without the tested
  tasks' rows (control=retrained), or no finetuning (untuned). The baseline is 0, and the interval
  treats tasks and seeds as sampled.
