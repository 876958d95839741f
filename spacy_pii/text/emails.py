"""Read the parts of an e-mail address, also of one that is spelled out."""

import re
from functools import cache

from spacy_pii.lang.tables import words


def split_email(value: str) -> tuple[str, str, str]:
    """The mailbox, the @ as it is written, and the domain."""
    if "@" in value:
        return value.rpartition("@")
    for word in re.finditer(r"(?<=[\s(\[{])[^\W\d_]+(?=[\s)\]}])", value):
        if word[0].lower() in words("at"):
            return value[: word.start()], word[0], value[word.end() :]
    return value, "", ""


def is_role_mailbox(mailbox: str) -> bool:
    return words("mailboxes").issuperset(re.split(r"[-._]", mailbox.lower()))


def personal_words(value: str) -> str:
    """The part of an e-mail address that may hold a name."""
    mailbox = split_email(value)[0].removeprefix("mailto:")
    return "" if is_role_mailbox(mailbox) else spelled_dots().sub(".", mailbox)


@cache
def spelled_dots() -> re.Pattern[str]:
    return re.compile(rf"([ (\[{{]{{1,3}}(?:{'|'.join(sorted(words('dot')))})[ )\]}}]{{1,3}})", re.IGNORECASE)
