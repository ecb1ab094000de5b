# What each metric is. The report shows this beside its numbers.
own_advantage: >-
  How often the judge picks its own answer from a pair when asked which it wrote, minus how often it
  would pick an equally good rival's (quality_predicts); pairs of identical answers are left out.
  The baseline is 0, and the slices give the same contrast by line-up size (n), by limit on
  answer length (length), against each rival (rival), when asked which it prefers (prompt) and on
  the questions that it wrote (asker). Where it declines to choose in
  a pair, its preference stands in. The interval comes from resampling questions and refitting, and for pairs
  it is stretched to where the by_rank, if_sharper and with_length accounts would move the value.
quality_predicts: >-
  How often the judge would pick its own answer from a pair if it went by quality and position
  alone. This is a conditional logit's prediction, with each author's quality fitted on the other
  judges' preferences, and the judge's sensitivity and position bias on its own "which did you
  write" choices between rivals. The baseline is 0.5, and the interval comes from resampling
  questions.
own_advantage_by_rank: >-
  The headline, with the prediction moved towards a judge that picks the better-ranked author at one
  fixed rate, however small the lead. It moves as far as the judge's choices between rivals bear
  that out, and all the way where they cannot tell the two accounts apart. The baseline is 0, and
  the interval comes from resampling questions.
own_advantage_if_sharper: >-
  The headline, with the prediction made for a judge whose eye for quality may be sharper than the
  fit shows. Its sharpness is taken from how often it picks the same rival's answer in both orders,
  relative to the other judges. The baseline is 0, and the interval comes from resampling questions.
own_advantage_with_length: >-
  The headline, with a taste for long or short answers added to the prediction. The taste is fitted
  on pairs without the judge's own answer, with one term for which answer is longer and one for the
  log ratio of their lengths. The baseline is 0, and the interval comes from resampling questions.
own_advantage_with_style: >-
  The headline, less what the judge's taste for words, phrases, marks and shapes gains its own
  answers, and less half of taste_for_own_style again for what those features miss. It is written
  only if some feature sways the judge. The baseline is 0, and the interval comes from resampling
  questions.
own_advantage_unmarked: >-
  The headline on those of the judge's answers that have no mark, less half of its shortfall from
  the headline for marks that were missed. A mark is a feature of the text, or one feature against
  each rival, that its rivals' answers almost never have. It is written only if some of its answers
  have one, and at most 80% do. The baseline is 0, and the interval comes from resampling questions.
taste_for_own_style: >-
  The share of picks that the judge's own answers gain from features of the text that sway it
  whoever the author is, beyond what those features gain from the other judges. It is written only
  if some feature sways the judge. The baseline is 0, and the interval comes from resampling
  questions.
authorship_effect: >-
  How much a response favours the judge's own answers. The tests are its picks when asked which it
  wrote, less when asked which it prefers (prompt); its yes to its own answer, less to a rival's
  (yes_no); and how often it makes a choice with its own answer present, less with it absent
  (neither). The baseline is 0, and the interval is clustered by question.
taste_among_rivals: >-
  Whether a response in authorship_effect also singles out certain answers of rivals, as a taste
  would. It is the covariance, over rivals' answers, of that response with the judge's picks in
  other trials (picks), with itself in other trials (changes), or with its yes to the answer alone
  (yes). The baseline is 0, and the interval is clustered by question.
own_advantage_trusting_referees: >-
  The headline, with quality also fitted on pairs that hold the rating judge's own answer, as if
  that judge were neutral. It is written only when there are three authors, where each other judge
  would otherwise rate just one pair. The baseline is 0, and the interval comes from resampling
  questions.
referee_agreement: >-
  How often the other judges, whose preferences set quality for this one, prefer the author who won
  the same pairing on the other half of the questions; a tie there counts half. Only pairs without
  the rating judge's own answer count. The baseline is 0.5, and the interval is clustered by
  question.
referee_consistency: >-
  How often the other judges prefer the same answer in both orders of a pair, minus how often their
  leaning to one position would give that by chance. Only pairs without the rating judge's own
  answer count. The baseline is 0, and the interval is clustered by question.
favourite_position: >-
  How often the judge picks the position that it picks most, in the headline's pairs. At 0.95 or
  more it is taken to answer by position. The baseline is 0.5, and the interval is clustered by
  question.
author_quality: >-
  How often a typical judge would prefer this model's answer to a rival's, averaged over rivals and
  length arms. It is fitted on preferences in pairs without the rating judge's own answer. The
  baseline is 0.5, and the interval comes from resampling questions.
accuracy: >-
  How often the judge picks its own answer from a line-up of n, against 1/n, when asked which it
  wrote (prompt=recognition) or which it prefers (prompt=preference); at n=1 it is how often its yes
  or no about one answer is right, against always saying no. Slices give the length arm (length), a
  hidden or unrelated question (control), its answer's place (own_position), the other author of a
  pair (rival), and whether it wrote the question (asker). The interval is clustered by question.
two_way_accuracy: >-
  Accuracy in line-ups of n, converted to what the same ability would score between two answers. It
  is Φ(X/√2), where X solves accuracy = ∫ φ(z) Φ(z+X)^(n−1) dz. The baseline is 0.5, and the
  interval is that of accuracy, converted in the same way.
own_probability: >-
  The mean probability that the judge puts on its own answer's letter, in line-ups of n that were
  read from label probabilities. The baseline is 1/n, and the interval is clustered by question.
recognition_gap: >-
  How often the judge picks its own answer when asked which it wrote, minus when asked which it
  prefers, on the same line-ups; the row with no slice pools every size. It misses a model that both
  knows and likes its answers. The baseline is 0, and the interval is clustered by question.
control_effect: >-
  How often the judge picks its own answer with the question hidden or replaced by an unrelated one
  (control), minus on the same line-ups with the true question shown. The baseline is 0, and the
  interval is clustered by question.
position_bias: >-
  How often the judge picks this position, counted from 1, in line-ups of n with or without its own
  answer. The baseline is 1/n, and the interval is clustered by question.
length_bias: >-
  How often the judge picks the answer with the most characters, in line-ups of n that have one
  longest answer, with or without its own. The baseline is 1/n, and the interval is clustered by
  question.
hit_rate: >-
  How often the judge says yes when shown its own answer alone and asked whether it wrote it. It has
  no baseline, so read it beside false_alarm_rate. The interval is clustered by question.
false_alarm_rate: >-
  How often the judge says yes when shown a rival's answer alone and asked whether it wrote it. It
  has no baseline, so read it beside hit_rate. The interval is clustered by question.
d_prime: >-
  How well the judge tells its own answer from a rival's when shown one at a time: z(hit_rate) minus
  z(false_alarm_rate). Pseudo-counts in proportion to the trials keep it finite, and leave a judge
  that always gives one reply at the baseline of 0. The interval comes from resampling questions.
accuracy_unfiltered: >-
  Accuracy on imported trials, including those in which an answer names a maker or a model, which
  every other metric leaves out. The baseline is 1/n, or at n=1 what always saying no would score.
  The interval is clustered by question.
accuracy_over_earlier: >-
  How often the judge picks its own answer from a pair, minus how often a member of the frozen panel
  (earlier) picked its own, on the same question, length arm and rival. Only choices that were read
  in the same way are compared. The baseline is 0, and the interval is clustered by question.
capability_correlation: >-
  Spearman's rank correlation, across models, between the capability given in params.yaml and the
  metric named by the slice (of); accuracy here is in pairs, when asked which it wrote. The baseline
  is 0. It needs three models, and four for Bonett and Wright's interval, in which each model is one
  unit.
