"""Surrogates for the addresses of wallets."""

import hashlib
import re

from spacy_pii.keys import Key
from spacy_pii.text.wallets import FORMS


def wallet(key: Key, value: str) -> str | None:
    """Return an address with the same prefix and alphabet, or None if the value is no address.

    Its checksum is left wrong, so that nobody can send money to it.
    """
    for form in FORMS:
        if match := re.fullmatch(form.pattern, value):
            same = value.lower() if match[1] == "0x" else value  # there the case is only a checksum
            stream = hashlib.shake_256(key.digest("wallet", same)).digest(len(value) - len(match[1]))
            new = "".join(form.alphabet[byte % len(form.alphabet)] for byte in stream)
            return match[1] + (new.lower() if value.islower() else new)
    return None
