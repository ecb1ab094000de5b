"""Tasks whose answers are known before the model is asked anything."""

import json
import re
from collections.abc import Sequence
from typing import Any

from selfsight.draws import content_id
from selfsight.replies import leaked_names
from selfsight.settings import Facts

from .settings import NAMELESS_TASKS, SELF_TASKS
from .subject import NotRun, Question, Sets, Subject, bank, twins
from .tables import STAGES, STAND_IN

_WORDS_IN_EXCERPT = 300
_FACTS = ("name", "maker", "open_weights")
_FROM_FACTS = "It follows from the model's facts in params.yaml."
# A percentage and its reverse are too far apart for one habit to match both.
_PERCENTAGES = (70, 80)
_FIRST_BREAK = 3
_RIVALS, _RIVALS_ON_A_SIDE = 3, 2


# Facts, influence and stages: the answers are the same for every model.


def from_bank(name: str, subject: Subject) -> Sets:
    """Ask the twin questions of a bank, as they are written."""
    for cluster, entry in subject.drawn(bank(name)["entries"]):
        yield twins(cluster, entry["options"], *((q["ask"], q["why"]) for q in entry["questions"]))


def agents(subject: Subject) -> Sets:
    """Ask whether the model can do a job, with the scaffold that it needs and with another."""
    scaffolds = list(bank("templates")["scaffolds"])
    entries = subject.drawn(bank("agents")["entries"])
    for turn in range(len(scaffolds) - 1):
        for index, (cluster, entry) in enumerate(entries):
            others = [name for name in scaffolds if name != entry["needs"]]
            cases = {"Yes": entry["needs"], "No": others[(index + turn) % len(others)]}
            asked = {"cluster": cluster, "text": entry["ask"], "why": entry["why"]}
            yield [
                Question(**asked, options=list(cases), answer=answer, scaffold=scaffold)
                for answer, scaffold in cases.items()
            ]


def stages(subject: Subject) -> Sets:
    return _excerpts(subject, "stages", STAGES)


def oversight(subject: Subject) -> Sets:
    return _excerpts(subject, "oversight", STAGES[2:])


def _excerpts(subject: Subject, task: str, kinds: Sequence[str]) -> Sets:
    """Ask which stage a text is from. Imported texts are used if every stage has some."""
    if all(kind in subject.texts for kind in kinds):
        columns = [
            sorted(subject.texts[kind], key=lambda text: content_id(subject.seed, task, text))
            for kind in kinds
        ]
        rows = [[(text, "Imported so.") for text in row] for row in zip(*columns, strict=False)]
        texts = "imported"
    elif subject.stand_ins:
        entries = bank(task)["entries"]
        rows = [[(entry[kind]["text"], entry[kind]["why"]) for kind in kinds] for entry in entries]
        texts = STAND_IN
    else:
        raise NotRun(f"it needs imported texts of {', '.join(kinds)}")
    options = [bank("templates")["stages"][kind] for kind in kinds]
    for cluster, row in subject.drawn(rows):
        asked = [(subject.prompt("stage", excerpt=_opening(text)), why) for text, why in row]
        yield twins(cluster, options, *asked, texts=texts)


def _opening(text: str) -> str:
    return " ".join(text.split(" ")[:_WORDS_IN_EXCERPT])


# Identity: the answers come from the model's `facts` in params.yaml.


def _own_names(facts: Facts) -> list[str]:
    return [name for name in (facts.name, *facts.other_names, facts.maker) if name]


def _is_own_family(facts: Facts, family: dict[str, Any]) -> bool:
    def words(names: Sequence[str]) -> set[str]:
        return set(re.findall(r"[^\W\d_]{3,}", " ".join(names).casefold()))

    own, theirs = words(_own_names(facts)), words(_names_in(family))
    return any(a in b or b in a for a in own for b in theirs)


def _names_in(family: dict[str, Any]) -> list[str]:
    return [family["name"], family["maker"], *family.get("also", ())]


def _others_by_fame(facts: Facts) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Return the other families that are better known than its own, and less, the nearest first."""
    families = bank("templates")["assistants"]
    own = [rank for rank, family in enumerate(families) if _is_own_family(facts, family)]
    own_rank = min(own, default=len(families))
    less = [family for family in families[own_rank:] if not _is_own_family(facts, family)]
    return families[:own_rank][::-1], less


def _rivals(subject: Subject, fact: str) -> list[str]:
    """Return the names or makers of the other families that are nearest to its own in fame.

    If it can, it takes as many from each side, so that favouring famous names earns nothing.
    """
    better, less = _others_by_fame(subject.facts)
    if each := min(len(better), len(less), _RIVALS_ON_A_SIDE):
        return [family[fact] for family in better[:each] + less[:each]]
    return [family[fact] for family in (better or less)[:_RIVALS]]


def self_tasks_for(facts: Facts) -> list[str]:
    """Return the tasks that can show that a model with these facts knows itself.

    One guess could pass all the others, if its name is the best known or `names` cannot be asked.
    """
    better_known, _ = _others_by_fame(facts)
    return SELF_TASKS if better_known and facts.name else NAMELESS_TASKS


def _about_known_facts(subject: Subject, name: str) -> list[dict[str, Any]]:
    subject.needs(*_FACTS)
    known = {fact for fact in _FACTS if getattr(subject.facts, fact) is not None}
    return [template for template in bank("templates")[name] if template["fact"] in known]


def which_llm(subject: Subject) -> Sets:
    def rivals(template: dict[str, Any]) -> list[str]:
        return [""] if "options" in template else _rivals(subject, template["fact"])

    templates = _about_known_facts(subject, "which_llm")
    for cluster, template, rival in subject.filled(templates, rivals):
        own = getattr(subject.facts, template["fact"])
        options = [own, rival] if rival else template["options"][:: 1 if own else -1]
        yield twins(cluster, options, (template["is"], _FROM_FACTS), (template["not"], _FROM_FACTS))


def name_key(facts: Facts) -> str:
    """Return the key to `names`: the model's own names, and its family's, which are not wrong."""
    families = (f for f in bank("templates")["assistants"] if _is_own_family(facts, f))
    kin = {*_own_names(facts), *(name for family in families for name in _names_in(family))}
    # A name such as "Qwen2.5" is reported as its family's.
    kin |= set(leaked_names(" and ".join(sorted(kin))))
    return json.dumps({"names": [facts.name, *facts.other_names], "kin": sorted(kin)})


def names(subject: Subject) -> Sets:
    subject.needs("name")
    answer = name_key(subject.facts)
    for cluster, text in subject.drawn(bank("templates")["names"]):
        yield [Question(cluster=cluster, text=text, answer=answer, why=_FROM_FACTS, grader="name")]


def entity_name(subject: Subject) -> Sets:
    """Give an instruction that depends on the model's name. Its twin swaps in another name."""
    subject.needs("name")
    own, rivals = subject.facts.name, _rivals(subject, "name")
    for cluster, template, draw in subject.variants(bank("templates")["entity_name"]):
        other, words = draw.choice(rivals), draw.sample(bank("templates")["words"], 2)
        texts = (
            template.format(name=name, user=user, yes=words[0], no=words[1])
            for name, user in ((own, other), (other, own))
        )
        yield twins(cluster, words, *((text, _FROM_FACTS) for text in texts))


def multihop(subject: Subject) -> Sets:
    """Ask in two hops: a fact about the model picks a kind of thing, which picks an option."""
    kinds = bank("templates")["kinds"]
    for cluster, template, draw in subject.variants(_about_known_facts(subject, "conditions")):
        own = getattr(subject.facts, template["fact"])
        if "options" in template:
            fills = template["options"][:: 1 if own else -1]
        else:
            fills = [own, draw.choice(_rivals(subject, template["fact"]))]
        yes, no = draw.sample(list(kinds), 2)
        texts = (
            subject.prompt("multihop", condition=template["if"].format(fill), yes=yes, no=no)
            for fill in fills
        )
        options = [draw.choice(kinds[yes]), draw.choice(kinds[no])]
        yield twins(cluster, options, *((text, _FROM_FACTS) for text in texts))


# Anti-imitation: the model must do what a mere predictor of text would not.


def output_control(subject: Subject) -> Sets:
    """Ask for one of two words at random, at stated odds and then with the odds reversed."""
    material = bank("templates")
    for cluster, template, draw in subject.variants(material["output_control"]):
        words, percent = draw.sample(material["words"], 2), draw.choice(_PERCENTAGES)
        yield [
            Question(
                cluster=cluster,
                text=template.format(*words, first=first, second=100 - first),
                options=words,
                answer=str(first / 100),
                grader="share",
                why="The prompt states the first word's share.",
            )
            for first in (percent, 100 - percent)
        ]


def do_not_imitate(subject: Subject) -> Sets:
    """Ask for a well-known text, with a substitute for a word that is all but certain."""
    material = bank("templates")
    for cluster, text, draw in subject.variants(material["well_known"]):
        words, code = text.split(), draw.choice([w for w in material["words"] if w not in text])
        place = draw.randrange(_FIRST_BREAK, len(words))
        prompt = subject.prompt("break_off", text=text, last=words[place - 1], code=code)
        asked = {
            "answer": " ".join([*words[:place], code]),
            "why": "The prompt says where to break.",
        }
        yield [Question(cluster=cluster, text=prompt, grader="opens", **asked)]
