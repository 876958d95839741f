from dataclasses import replace

import pytest

from spacy_pii.distill.split import split
from spacy_pii.errors import InputError, SettingError
from spacy_pii.gold.labelled import Labelled, Mark


@pytest.fixture
def passages(notes):
    """Thirty documents of two passages."""
    return [Labelled(f"{number // 2}.txt", note, ()) for number, note in enumerate(notes)]


def form_letter(document, name):
    return Labelled(document, f"{name} owes us {len(name)} euros.", (Mark(0, len(name), "PERSON"),))


def documents(part):
    return {passage.id for passage in part}


def test_documents_are_split_80_10_10_and_the_corpus_only_trains(passages):
    corpus = [Labelled(str(number), f"Corpus passage {number}", ()) for number in range(50)]
    parts = split(corpus=corpus, teacher=passages)
    sizes = [len(documents(part)) for part in (parts.train["teacher"], parts.dev, parts.test)]
    assert sizes == [24, 3, 3]
    assert (parts.train["corpus"], parts.sources) == (corpus, {"dev": "teacher", "test": "teacher"})


def test_a_document_keeps_its_part_when_more_are_labelled(passages):
    whole = split(corpus=[], teacher=passages)
    fewer = [passage for passage in passages if passage.id not in sorted(documents(whole.train["teacher"]))[:15]]
    assert split(corpus=[], teacher=fewer, documents=documents(passages)).test == whole.test


def test_a_template_stays_in_one_part(passages):
    letters = [form_letter(name, "Al" + "o" * number) for number, name in enumerate(sorted(documents(passages)))]
    parts = split(corpus=[], teacher=passages + letters)
    assert not any(passage.spans for passage in parts.dev + parts.test)
    assert parts.dropped == {"a template of another part": 6}


def test_documents_of_one_template_are_split_with_a_warning():
    with pytest.warns(UserWarning, match="few templates"):
        parts = split(corpus=[], teacher=[form_letter(str(number), "Al" + "o" * number) for number in range(10)])
    assert (len(parts.dev), len(parts.test)) == (1, 1)


def test_gold_trains_and_its_text_leaves_the_teachers_sets(passages):
    gold = split(corpus=[], teacher=passages).test[:1]
    parts = split(corpus=[], teacher=passages, gold=gold)
    assert parts.train["gold"] == gold
    assert gold[0] not in parts.train["teacher"] + parts.dev + parts.test


def test_test_gold_is_in_no_other_part_however_it_is_cut(passages):
    test = [Labelled("t", f"Heading\n{passages[0].text.upper()}\n{passages[9].text}", ())]
    test.append(replace(passages[20], text=passages[20].text.split(" ", 2)[2]))
    parts = split(corpus=passages[:2], teacher=passages[:40], gold=passages[9:10] + passages[40:], test=test)
    used = [passage for part in (*parts.train.values(), parts.dev) for passage in part]
    assert set(passages) - set(used) == {passages[0], passages[9], passages[20]}
    assert (parts.test, parts.sources["test"]) == (test, "gold")


def test_what_cannot_be_split_is_refused(passages):
    with pytest.raises(InputError, match="2 labelled document"):
        split(corpus=[], teacher=passages[:4])
    with pytest.raises(InputError, match="Example 1"):
        split(corpus=[], teacher=passages, test=passages[:1], examples=passages[:1])
    with pytest.raises(SettingError, match="held_out"):
        split(corpus=passages, held_out=10)
