import pytest

from spacy_pii import Anonymizer, InputError, SettingError
from spacy_pii.keys import resolve_key

KEY = "0123456789abcdef" * 2
POLICY = """format = 1
extends = "prompt"
allow = ["help@fernmail.org"]
[mode]
default = "tag"
money = "mask"
[fields]
"Größe" = "keep"
"""


@pytest.fixture
def anonymizer(tmp_path):
    def make(content, key=KEY):
        (tmp_path / "policy.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return Anonymizer(detectors=["rules"], key=key, policy=tmp_path / "policy.toml")

    return make


@pytest.mark.parametrize("content", [POLICY, "\ufeff" + POLICY.replace("\n", "\r\n")])
def test_a_file_extends_a_preset(anonymizer, content):
    made = anonymizer(content)
    text = "help@fernmail.org, jo@fernmail.org, $5, 3 May 2021"
    assert made.anonymize(text).text == "help@fernmail.org, <EMAIL_1>, **, 3 May 2021"
    assert made.settings.policy.fields == {"Größe": "keep"}


@pytest.mark.parametrize(
    ("content", "error", "message"),
    [
        ("", InputError, "empty"),
        ("format = 1\nmode: tag", InputError, "not valid TOML at line 2"),
        (POLICY.encode("utf-16"), InputError, "UTF-8"),
        ("#" * 2_000_000, InputError, "1 MiB"),
        ("format = 2", SettingError, "format = 1"),
        ('modes = "tag"', SettingError, "Did you mean `mode`"),
        ('extends = "gdpr"', SettingError, "clinical, logs, prompt"),
        ('keep = ["PERSON"]', SettingError, "set its `mode`"),
        ('allow = "Acme"', SettingError, "list of strings"),
        ("group_ages_from = true", SettingError, "whole number"),
        ('as_of = "soon"', SettingError, "must be a date"),
        ("[fields]\nname = 1", SettingError, "roles"),
        (f'key_fingerprint = "{KEY}"', SettingError, "never the key"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_wrong_file_names_its_cause(anonymizer, content, error, message):
    with pytest.raises(error, match=message) as caught:
        anonymizer(content)
    assert KEY not in str(caught.value)


def test_an_unknown_preset():
    with pytest.raises(SettingError, match="clinical, logs, prompt"):
        Anonymizer(detectors=["rules"], key=KEY, policy="hipaa")


def test_the_key_must_have_the_policys_fingerprint(anonymizer):
    content = f'key_fingerprint = "{resolve_key(KEY).fingerprint.upper()}"'
    assert anonymizer(content).anonymize("$5").text != "$5"
    for key, message in (("f" * 32, "the key in use has"), (None, "no key is set")):
        with pytest.raises(SettingError, match=message):
            anonymizer(content, key)
