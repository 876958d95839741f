import functools
import gc

from spacy_pii import Anonymizer, Finding


def test_no_cached_function_keeps_a_word_of_a_text():
    anonymizer = Anonymizer(lang="de", detectors=["rules"], key="0123456789abcdef" * 2, deny={"PERSON": ["Müller"]})
    text = "Zoë Qüxbrandt, Qüxbrandtklinik"
    anonymizer.detect(text)
    anonymizer.replace(text, [Finding(0, 13, "PERSON"), Finding(15, 30, "ORG")])
    caches = [found for found in gc.get_objects() if type(found) is type(functools.cache(len))]
    kept = [part for cache in caches for part in gc.get_referents(cache) if isinstance(part, (str, tuple))]
    assert kept
    assert not any("xbrandt" in repr(part) for part in kept)
