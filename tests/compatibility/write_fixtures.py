"""Write the files in 0.1.0/, which stand for what users have stored with that release (commit 9bdaf99).

They must never be rewritten by later code. This script uses the modules of that commit, so it runs only there:

    PYTHONPATH=CHECKOUT_OF_9bdaf99 python tests/compatibility/write_fixtures.py NEW_FOLDER

People write policy and tokens files themselves, so those two are text that the release is made to read.
"""

import os
import sys
from pathlib import Path

KEY = "0123456789abcdef" * 2

POLICY = """\
format = 1
extends = "clinical"
as_of = 2025-06-30
group_ages_from = 85
date_shift = [-20, -10]
allow = ["@fernhospital.org"]
keep = ["amounts"]
key_fingerprint = "1fb06d8549a291a0"

[mode]
default = "surrogate"
PHONE = "mask"

[fields]
mrn = "subject"
surname = "PERSON drop"
lang = "lang"
ward = "keep"
note = "field"
"""
TOKENS = f"""\
format = 1

[tenants]
clinic = "{"a" * 32}"
billing = ["{"b" * 32}", "{"c" * 32}"]
"""


def write_vault() -> None:
    from spacy_pii import Anonymizer

    known = {"PERSON": ["Margaret Oyelaran", "Tunde Okafor"]}
    anonymizer = Anonymizer(detectors=["rules"], vault="vault.db", mode={"IP": "tag", "IBAN": "hash"})
    for text, tenant, subject in [
        ("Margaret Oyelaran (m.oyelaran@fernmail.org) came on 3 May 2021 from 10.1.2.3.", "clinic", 17),
        ("Tunde Okafor paid from DE89 3704 0044 0532 0130 00 at 10.9.8.7.", "clinic", 18),
        ("Call (312) 555-0147.", None, None),
    ]:
        print(anonymizer.anonymize(text, tenant=tenant, subject=subject, known=known).text)
    anonymizer.vault.close()


def write_pipeline() -> None:
    import spacy

    nlp = spacy.blank("xx")  # the smallest tokenizer
    nlp.add_pipe("pii_matcher", config={"lang": "en-GB", "rules": [{"label": "BADGE", "pattern": r"B-\d{5}$"}]})
    nlp.add_pipe("pii_ner", config={"lang": "en-GB", "threshold": 0.6, "labels": ["PERSON"]})
    settings = {"deny": {"PROJECT": ["Blue Heron"]}, "allow": ["help@fernmail.org"], "date_shift": [-20, -10]}
    modes = {"BADGE": "tag", "PROJECT": "mask"}
    nlp.add_pipe(
        "pii_surrogate", config={"lang": "en-GB", "detectors": [], "mode": modes, "set_ents": True, **settings}
    )
    nlp.add_pipe("pii_scorer", config={"scorer": {"@scorers": "spacy_pii.scorer.v1", "beta": 3}})
    nlp.to_disk("pipeline")
    print(nlp("Anna Smith told help@fernmail.org of Blue Heron on 03/05/2021, with badge B-20931")._.pii_text)


def write_docbin() -> None:
    from spacy.tokens import DocBin

    import spacy_pii

    nlp = spacy_pii.load("en")
    first = nlp.make_doc("Margaret Oyelaran wrote from m.oyelaran@fernmail.org on 3 May 2021.")
    first._.pii_lang, first._.pii_subject, first._.pii_tenant = "en-GB", "P-17", "clinic"
    first._.pii_known = {"PERSON": ["Margaret Oyelaran"]}
    first = nlp(first)
    second = nlp.make_doc(f"You wrote to {first._.pii[0].replacement}. Her son Tunde Oyelaran agrees.")
    second._.pii_lang, second._.pii_tenant, second._.pii_earlier = "en-GB", "clinic", [first]
    second = nlp(second)
    DocBin(docs=[first, second], store_user_data=True).to_disk("conversation.spacy")
    for doc in (first, second):
        print(doc._.pii_text, *doc._.pii, sep="\n")


def write_policy_and_tokens() -> None:
    from spacy_pii import Anonymizer
    from spacy_pii.service.access import read_tokens

    Path("policy.toml").write_text(POLICY, encoding="utf-8")
    Path("tokens.toml").write_text(TOKENS, encoding="utf-8")
    text = "An 87-year-old paid $40 on 3 May 2021. Ask jo@fernhospital.org or (312) 555-0147."
    print(Anonymizer(detectors=["rules"], policy="policy.toml").anonymize(text).text)
    print(read_tokens(Path("tokens.toml")))


def write_store() -> None:
    from spacy_pii.distill.store import MODEL_WRITTEN, USER, Answer, Passage, open_store  # noqa: I001
    from spacy_pii.formats.labelled import Mark

    texts = [Passage("a.txt", "en", "Ann Lee left."), Passage("a.txt", "en", "It rained.")]
    written = Passage("letter-1", "de", "Grüße aus Köln")
    with open_store("annotations.db") as store:
        store.replace_passages(USER, texts)
        store.replace_passages(MODEL_WRITTEN, [written])
        store.put_answers(
            [
                Answer("teacher", "prompt", texts[0].digest, (Mark(0, 7, "PERSON"),), tokens=12),
                Answer("teacher", "prompt", texts[1].digest, (), tokens=5),
                Answer("teacher", "prompt", written.digest, None, "not JSON", 7),
            ]
        )


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir()
    os.chdir(sys.argv[1])
    os.environ["SPACY_PII_KEY"] = KEY
    for write in (write_vault, write_pipeline, write_docbin, write_policy_and_tokens, write_store):
        write()
