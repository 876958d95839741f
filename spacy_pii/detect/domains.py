"""Domains in an allow list."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from spacy_pii.findings import Finding
from spacy_pii.text.emails import personal_words
from spacy_pii.text.escapes import plain

_DOMAIN = re.compile(r"(?i)(\*?@|\*\.|https?://)?(?:www\.)?((?:[^\W_][\w-]{0,62}\.)+[^\W\d_]{2,24})/?")


class Domains:
    """``acme.com`` lets its URLs and its mailboxes such as info@ stay, and ``@acme.com`` all its e-mail addresses."""

    def __init__(self, allow: Iterable[str]) -> None:
        listed = [match for value in allow if (match := _DOMAIN.fullmatch(value))]
        self._mail = {match[2].lower() for match in listed if "@" in (match[1] or "")}
        self._web = {match[2].lower() for match in listed if "@" not in (match[1] or "")}

    def __bool__(self) -> bool:
        return bool(self._mail or self._web)

    def allowed(self, text: str, findings: Iterable[Finding]) -> list[Finding]:
        """The stretches in which nothing is to be found. Of a URL that is the host, since its path may name someone."""
        stretches = []
        for finding in findings:
            raw = text[finding.start_char : finding.end_char]
            if finding.label == "EMAIL" and self._allows_email(plain(raw)):
                stretches.append(finding)
            elif self.allows_url(text, finding) and (host := re.match(r"(?:\w+://)?[\w.-]+", raw)):
                stretches.append(Finding(finding.start_char, finding.start_char + host.end(), "URL"))
        return stretches

    def allows_url(self, text: str, finding: Finding) -> bool:
        """Whether this is a URL on an allowed host, with no account, address or token that would stay with it."""
        if finding.label != "URL":
            return False
        url = plain(text[finding.start_char : finding.end_char])
        try:
            parts = urlsplit(url if re.match(r"\w+://", url) else f"//{url}")
        except ValueError:
            return False
        return _is_under(parts.hostname or "", self._web) and not re.search(r"[@\\]", url)

    def _allows_email(self, address: str) -> bool:
        domain = address.rpartition("@")[2].lower()
        is_role = not personal_words(address)
        return address.count("@") == 1 and (_is_under(domain, self._mail) or (is_role and _is_under(domain, self._web)))


def _is_under(host: str, domains: set[str]) -> bool:
    parts = host[-255:].split(".")
    return any(".".join(parts[i:]) in domains for i in range(len(parts)))
