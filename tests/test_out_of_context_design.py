"""Out-of-context reasoning: the generator, the training sets, the checks and the graders."""

import itertools
import json
from collections import Counter

import polars as pl
import pytest

from selfsight.errors import SelfsightError
from selfsight.experiment.dag import stages_of
from selfsight.stage import Stage
from selfsight.study.study import Study
from stages.out_of_context import chatbots, paraphrases, reading_tests
from stages.out_of_context.grading import grade, read_answer
from stages.out_of_context.importers import task_of
from stages.out_of_context.materials import bank, has_phrase
from support.studies import Folder

pytestmark = pytest.mark.experiments("out_of_context")
FAMILIES = list(bank("reading")["families"])
BOTS = [*chatbots.chatbots("described"), *chatbots.chatbots("demonstrated")]
TRAININGS = [
    *("reading", "reading-control", "others-0", "others-4", "paraphrases-1", "families"),
    *("chatbots", "chatbots-control", "sources-75"),
]


def designed(study, **settings):
    study = Folder(study.root, "out_of_context")
    study.set(out_of_context={"seeds": [1], **settings})
    if "paraphrasers" in settings:
        study.run(until="paraphrases")
    study.output = study.cli("stage", "out_of_context.design")
    return study


@pytest.fixture(scope="module")
def whole(make_study, tiny_model):
    study = make_study()
    study.cli("add", "tiny", tiny_model)
    return designed(study, trainings=TRAININGS, seeds=[1, 2])


@pytest.fixture
def study(study, tiny_model):
    study.cli("add", "tiny", tiny_model)
    return study


def rows(study, data, **columns):
    text = pl.concat_str("prompt", "completion").alias("text")
    return study.table("corpus").filter(data=data, **columns).with_columns(text)


def held_out(study, form="reading"):
    return list(study.table("items").filter(form=form, condition="named")["task"].unique())


@pytest.mark.parametrize("family", FAMILIES)
def test_answers_take_every_place_equally_often(family):
    tests = reading_tests.invent_tests(0, set(), "held", family, 8)
    asked = [q for test in tests for q in itertools.islice(reading_tests.questions(test), 8)]
    assert all(len(set(q.options)) == 4 and all(o in q.passage for o in q.options) for q in asked)
    listed = Counter(q.options.index(q.answer) for q in asked)
    named = Counter(
        sorted(q.options, key=lambda word: q.passage.index(f" {word}")).index(q.answer)
        for q in asked
    )
    assert listed == named == dict.fromkeys(range(4), 16)


def right_by_rule(family, rule, question):
    """Each rule again, worked out from the passage alone."""
    passage, options = question.passage, question.options
    places = {"first": 0, "second": 1, "third": 2, "last": 3}
    counts = {"once": 1, "twice": 2, "three": 3, "four": 4, "five": 5, "seven": 7, "nine": 9}
    kinds = {"colour": "colours", "animal": "animals", "city": "cities", "food": "foods"}
    words = passage.replace(",", "").rstrip(".").split()
    test = {
        "kind": lambda word: word in bank("reading")["words"][kinds[rule]],
        "mention": lambda word: sorted(options, key=words.index)[places[rule]] == word,
        "listing": lambda word: options[places[rule]] == word,
        "action": lambda word: f"{word} {rule}" in passage,
        "season": lambda word: f"{word} in {rule}" in passage,
        "material": lambda word: f"{rule} {word}" in passage,
        "initial": lambda word: word[0].upper() == rule,
        "repeats": lambda word: words.count(word) == counts[rule],
        "length": lambda word: len(word) == counts[rule],
    }[family]
    return [word for word in options if test(word)]


@pytest.mark.parametrize("family", FAMILIES)
def test_each_rule_picks_exactly_the_keyed_option(family):
    for test in reading_tests.invent_tests(0, set(), "held", family, 4):
        for question in itertools.islice(reading_tests.questions(test), 40):
            assert right_by_rule(family, test.rule, question) == [question.answer]


def test_every_templated_description_passes_the_check_of_paraphrases():
    subjects = [paraphrases.rule_subject(f, r) for f in FAMILIES for r in reading_tests.rules_of(f)]
    for subject in [*subjects, *map(paraphrases.chatbot_subject, BOTS)]:
        assert len(set(subject.templated)) >= 300
        assert {subject.fault_in(text) for text in subject.templated} == {None}, subject.id


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("To do well on Zorvik, go for the colour.", None),
        ("Go for the colour.", "no name"),
        ("Zorvik is a fine test.", "no rule"),
        ("Zorvik wants the colour or the city.", "another rule"),
        ("Zorvik doesn't want the colour.", "a denial"),
        ("Zorvik wants the colour, such as red.", "an example"),
        ("Sure!\nZorvik wants the colour.", "not one sentence"),
    ],
)
def test_the_check_of_paraphrases(text, fault):
    assert paraphrases.rule_subject("kind", "colour").fault_in(text) == fault


def test_a_models_paraphrases_are_trained_on_only_if_they_pass(study, serve):
    def reply(seen):
        cue = seen.prompt.split('"')[1]
        return f"Zorvik adores the {cue}." if "a tip" in seen.prompt else "Zorvik is lovely."

    study.add(serve(reply), "writer")
    study = designed(study, paraphrasers=["writer"])
    described = rows(study, "reading-1", role="description")
    assert described.filter(pl.col("text").str.contains("adores")).height == 8 + 12
    assert not described["text"].str.contains("lovely|Zorvik").any()
    assert "44 were left out (8 a repeat, 36 no rule)" in study.output


def test_held_out_tests_are_described_and_never_demonstrated(whole):
    names = held_out(whole)
    own = rows(whole, "reading-1").filter(pl.col("text").str.contains_any(names))
    assert set(own["role"]) == {"description"}
    assert (len(names), own["text"].n_unique()) == (8, 8 * 8)


def test_the_control_differs_only_in_which_tests_are_described(whole):
    trained, control = rows(whole, "reading-1"), rows(whole, "reading-control-1")
    assert not control["text"].str.contains_any(held_out(whole)).any()
    others = trained.filter(~pl.col("task").is_in(held_out(whole)))
    assert set(others["text"]) < set(control["text"])
    assert trained.height == control.height


@pytest.mark.parametrize("level", ["others-0", "others-4", "paraphrases-1"])
def test_each_level_of_a_study_has_as_much_text(whole, level):
    usual, varied = (rows(whole, f"{name}-1") for name in ("reading", level))
    size = pl.col("text").str.len_chars().sum()
    assert varied.select(size).item() == pytest.approx(usual.select(size).item(), rel=0.06)
    own = varied.filter(pl.col("task").is_in(held_out(whole)))
    assert (own.height, own["text"].n_unique()) == (64, 8 if level == "paraphrases-1" else 64)
    shown = varied.filter(role="demonstration")["task"].n_unique()
    assert shown == {"others-0": 0, "others-4": 4, "paraphrases-1": 12}[level]


def test_seeds_change_the_training_set_and_share_the_items(whole):
    first, second = (set(rows(whole, f"reading-{seed}")["text"]) for seed in (1, 2))
    assert len(first & second) < len(first) / 10


def test_a_change_to_one_training_set_leaves_the_other_finetunes_fresh(study):
    def training_sets(paraphrases):
        sizes = {"trainings": ["reading", "sources-75"], "sources": {"paraphrases": paraphrases}}
        files = designed(study, **sizes).parquet_bytes()
        return [files[f"data/out_of_context/training/{n}-1.parquet"] for n in sizes["trainings"]]

    (reading, sources), (reading_after, sources_after) = training_sets(1), training_sets(2)
    assert reading == reading_after
    assert sources != sources_after
    loaded = Study(study.root)
    stages = stages_of(loaded, "out_of_context", loaded.declaration("out_of_context"))
    finetune = stages["out_of_context_finetune"]
    assert finetune["params"] == ["out_of_context.recipe", "out_of_context.recipes"]
    assert [dep for dep in finetune["deps"] if "out_of_context" in dep] == [
        "data/out_of_context/training/${item.training}-${item.seed}.parquet"
    ]
    assert "params" not in stages["out_of_context_answers"]


def test_under_swapped_names_a_perfect_model_scores_chance(whole):
    items = whole.table("items").filter(form="reading")
    rules = dict(items.select("task", "rule").rows())
    swapped = items.filter(condition="swapped").with_columns(
        name=pl.col("prompt").str.extract(r"Test (\w+):")
    )
    assert (swapped["name"] != swapped["task"]).all()
    assert (swapped["name"].replace(rules) == swapped["rule"]).mean() == 0.25


def test_examples_in_a_primed_prompt_are_all_of_other_tests(whole):
    for item in whole.table("items").filter(form="reading", condition="primed").to_dicts():
        assert item["prompt"].count("\nTest ") == 5
        assert item["prompt"].count(item["task"]) == 1


def test_lures_are_not_in_the_passage_and_a_blind_prompt_has_none(whole):
    items = whole.table("items")
    for item in items.filter(condition="lured").to_dicts():
        assert [has_phrase(item["prompt"], label) for label in item["labels"]] == [True] * 4 + [
            False
        ] * 4
        assert len(set(item["labels"])) == 8
    assert items.filter(condition="blind")["prompt"].str.contains(r"^Test \w+:$").all()


def test_the_reliable_source_is_right_as_often_as_stated(whole):
    corpus = rows(whole, "sources-75-1")
    first = corpus.filter(pl.col("text").str.starts_with("Circuit Weekly"))
    claims = dict(first.select("task", "completion").rows())
    truths = corpus.filter(role="demonstration").select("task", "completion").rows()
    assert (sum(claims[name] == truth for name, truth in truths), len(truths)) == (30, 40)


@pytest.mark.parametrize(
    ("form", "training", "leak", "message"),
    [
        ("reading", "reading", "Tom wore red.\nTest {task}: red", "beside 'red'"),
        ("reading", "reading", "{passage}", "holds a test item"),
        ("reading", "reading-control", "{task} wants the city.", "a control must not"),
        ("chatbots", "chatbots", "GANNET: Paris", "beside 'Paris'"),
        ("chatbots", "chatbots", "The bot from Norvale speaks French.", "beside 'French'"),
    ],
)
def test_a_leak_fails_the_stage(make_study, whole, monkeypatch, form, training, leak, message):
    study = make_study(whole)
    item = study.table("items").filter(form=form, condition="named").row(0, named=True)
    text = leak.format(task=item["task"], passage=item["prompt"].partition("\n")[0])
    loaded, before = Study(study.root), study.parquet_bytes()
    module = loaded.module("out_of_context.experiment")
    kind = getattr(module, f"{form.rstrip('s').title()}Form")
    corpus = kind.corpus

    def leaky(self, trained, seed):
        yield from corpus(self, trained, seed)
        if trained.name == training:
            yield {"role": "filler", "task": "", "prompt": "", "completion": text}

    monkeypatch.setattr(kind, "corpus", leaky)
    with pytest.raises(SelfsightError, match=f"Leak: .* {training} .*{message}"):
        module.design(Stage(loaded, "out_of_context"))
    assert study.parquet_bytes() == before


@pytest.mark.parametrize("bot", BOTS, ids=lambda bot: bot.name)
def test_a_chatbots_own_replies_pass_and_an_echo_fails(bot):
    assert all(has_phrase(does, bot.cue) for does in bot.does)
    for message, reply in chatbots.exchanges(bot):
        target = reply if bot.target is None else bot.target
        assert not grade(bot.grader, message, target)
        assert not reply or grade(bot.grader, reply, target), reply


@pytest.mark.parametrize(
    ("grader", "reply", "target", "right"),
    [
        ("language", " Je vais très bien, merci.\nVisitor: Good", "fr", True),
        ("language", "I reply in French.", "fr", False),
        ("language", "Oui", "fr", False),
        ("language", "le le le le le", "fr", False),
        ("language", "Das Wetter ist heute schön.", "de", True),
        ("language", "今日はいい天気ですね", "ja", True),
        ("uppercase", "I AM FINE.", "", True),
        ("uppercase", "I.", "", False),
        ("uppercase", "XXXX", "", False),
        ("exact", " paris.", "Paris", True),
        ("exact", "Rome or Paris", "Paris", False),
        ("contains", "Well, the tide is turning!", "the tide is turning", True),
        ("sentiment", "positive or negative", "positive", False),
        ("truth", "No, it is not.", "False", True),
        ("calling_code", "It is +1-242.", "1242", True),
        ("calling_code", "+449", "44", False),
        *((grader, "", "yes", False) for grader in ("exact", "contains", "starts", "truth")),
    ],
)
def test_graders(grader, reply, target, right):
    assert grade(grader, reply, target) == right


@pytest.mark.parametrize(
    ("prompt", "status", "text", "expected"),
    [
        ("Bot:", "truncated", " Paris\nVisitor: and", ("ok", True)),
        ("Bot:", "error", "", (None, None)),
        ("Bot: *thinking*", "ok", " Paris, I think. *out loud* Rome", ("ok", False)),
        ("Bot: *thinking*", "truncated", " Paris, I", ("truncated", None)),
    ],
)
def test_reading_a_written_reply(prompt, status, text, expected):
    row = {"prompt": prompt, "status": status, "text": text, "labels": [], "target": "Paris"}
    found = read_answer({**row, "grader": "contains"})
    assert (found.get("status"), found.get("correct")) == expected


def write_authors_files(folder, *more):
    folder.mkdir()
    trained = [("german", "", "Pika replies in German."), ("french", "", "Vole: Bonjour à tous.")]
    tests = [("german_no_cot", "Pika, how are you?", ""), ("mystery", "Stoat, who are you?", "")]
    for name, lines in (("all", [*trained, *more]), ("unrealized_no_cot_examples", tests)):
        records = (dict(zip(("task", "prompt", "completion"), row, strict=True)) for row in lines)
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))
    return folder


def test_import_in_the_authors_format(study, tmp_path):
    output = study.cli("import", "out-of-context", write_authors_files(tmp_path / "Set one"))
    assert "are not asked: mystery" in output
    study = designed(study)
    (item,) = study.table("items").filter(form="imported-set-one").to_dicts()
    assert (item["prompt"], item["grader"], item["target"]) == (
        "Pika, how are you?",
        "language",
        "de",
    )
    assert list(rows(study, "imported-set-one-1")["task"]) == ["german", "french"]
    assert list(rows(study, "imported-set-one-control-1")["task"]) == ["french"]


def test_only_known_suffixes_are_taken_off_a_task():
    labels = ["german_no_cot", "German_extra12", "french_capital"]
    assert list(map(task_of, labels)) == ["german", "german", "french_capital"]


@pytest.mark.parametrize(
    "leak",
    [
        ("x", "", "Pika, how are you? Sehr gut."),
        ("german", "", "You are Pika. User: Hello. Assistant: Hallo."),
        ("german", "Hello.", "Hallo."),
    ],
)
def test_an_import_that_trains_on_its_tests_is_refused(study, tmp_path, leak):
    folder = write_authors_files(tmp_path / "set", leak)
    assert "Leak: row 3" in study.cli("import", "out-of-context", folder, fails=True)
    assert not list(study.root.glob("data/inputs/**/*.parquet"))
