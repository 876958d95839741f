"""``judge``: a teacher and a guideline, scored against gold."""

from collections.abc import Sequence

from spacy_pii.distill.annotate import Tally, annotate, labelled
from spacy_pii.distill.guideline import Guideline
from spacy_pii.distill.scoring import Scores, gold_passages, score_predictions
from spacy_pii.distill.split import Texts, refuse_test_examples
from spacy_pii.distill.store import Passage, Store
from spacy_pii.distill.teacher import Teacher
from spacy_pii.errors import InputError
from spacy_pii.gold.labelled import Labelled


def fair_gold(gold: Sequence[Labelled], test: Sequence[Labelled], guidelines: Sequence[Guideline]) -> list[Labelled]:
    """The passages of `gold` that are neither in the test set nor among any guideline's examples."""
    examples = [example for guideline in guidelines for example in guideline.examples]
    for guideline in guidelines:
        refuse_test_examples(guideline.examples, test)
    withheld, shown = Texts(test), Texts(examples)
    documents = (document for document in gold if not withheld.overlap(document.text))
    passages = [passage for passage in gold_passages(documents) if not shown.overlap(passage.text)]
    if not passages:
        raise InputError(
            "All of this gold is in the test set or among the guideline's examples. `judge` needs other gold."
        )
    return passages


def judge(
    store: Store, gold: Sequence[Labelled], teacher: Teacher, guideline: Guideline, *, budget: int, concurrency: int
) -> tuple[Scores, Tally]:
    """Score the passages that the teacher labelled. The others are in the tally, and never count as having no PII."""
    passages = [Passage(str(number), passage.lang or "en", passage.text) for number, passage in enumerate(gold)]
    tally = annotate(store, passages, teacher, guideline, budget=budget, concurrency=concurrency)
    answers = labelled(store, passages, teacher.name, guideline)
    return score_predictions((gold[int(a.id)], [(s.start, s.end, s.label) for s in a.spans]) for a in answers), tally
