"""Whether a URL may say something about a person. In doubt, it does."""

import re
from collections.abc import Collection
from itertools import pairwise
from urllib.parse import parse_qsl, urlsplit

from spacy_pii.lang import Lang
from spacy_pii.lang.names import lexicon
from spacy_pii.policy.well_known import brands
from spacy_pii.text.words import normalise

# Where the path, or the first part of the host, is an account or a private link.
_PERSONAL_HOSTS = re.compile(
    r"(?:^|\.)(?:facebook|fb|instagram|linkedin|xing|twitter|x|tiktok|threads|snapchat|pinterest|twitch|venmo|paypal"
    r"|cash|calendly|linktr|medium|substack|wordpress|blogspot|tumblr|github|gitlab|bitbucket|t|wa|about|bsky|patreon"
    r"|zoom|dropbox|bit|tinyurl|soundcloud|behance|dribbble|orcid|keybase|gravatar|netlify|vercel|herokuapp|discord"
    r"|sharepoint|atlassian|slack|zendesk|myshopify|meet\.google|drive\.google|docs\.google)\.[a-z]{2,3}$"
)
_OPEN_HOSTS = ("www", "docs", "developer", "developers", "api", "help", "support", "status", "blog")
_BEFORE_A_PERSON = re.compile(
    r"(?i)(?:^|/)(?:[~@]|(?:users?|u|in|profiles?|people|persons?|members?|staff|team|authors?|patients?|customers?"
    r"|clients?|employees?|students?|orders?|invoices?|tickets?|cases?|bookings?|share|s|invite|join|reset|verify"
    r"|confirm|unsubscribe|track|home|c|channel)[/:][^/])"
)
_PLAIN_PARAMETERS = frozenset(
    {"lang", "language", "hl", "locale", "page", "per_page", "limit", "offset", "sort", "order", "format", "tab"}
    | {"view", "version", "api-version", "utm_source", "utm_medium"}
)
_WORDY = re.compile(r"(?:[A-Z]?[a-z]{2,20}){1,4}\d?|[A-Z]{2,6}\d?|[A-Za-z]\d{0,2}[a-z]?|\d{1,3}|(?:19|20)\d\d")


def is_public(url: str, name_parts: Collection[str], lang: Lang) -> bool:
    """Whether a URL has no account, name, id or token in it.

    >>> from spacy_pii.lang.tags import parse_lang
    >>> urls = ["https://docs.python.org/3/library/re.html", "shop.net/orders/88213", "github.com/moyelaran"]
    >>> [is_public(url, (), parse_lang("en")) for url in urls]
    [True, False, False]
    """
    try:
        parts = urlsplit(url if "://" in url else f"//{url}")
    except ValueError:
        return False
    host, path = parts.hostname or "", parts.path.strip("/")
    parameters = parse_qsl(parts.query, keep_blank_values=True)
    if not re.fullmatch(r"localhost|[\w.-]+\.[a-z]{2,}", host) or "@" in url or _BEFORE_A_PERSON.search(path):
        return False
    if any(name.lower() not in _PLAIN_PARAMETERS for name, _ in parameters):
        return False
    if service := _PERSONAL_HOSTS.search(host):
        subdomain, owner = host[: service.start()], normalise(path.partition("/")[0])
        is_open = subdomain in _OPEN_HOSTS[1:] or not owner or owner in brands()
        if subdomain not in ("", *_OPEN_HOSTS) or not is_open:
            return False
    if any(part in normalise(url) for part in name_parts if len(part) > 3):
        return False
    rest = " ".join([path, parts.fragment, *(value for _, value in parameters)])
    if not all(map(_WORDY.fullmatch, re.findall(r"[^\W_]+", rest))) or re.search(r"(?:\d{2,}\W){2}\d{3}", rest):
        return False
    pieces = re.findall(r"[^\W\d_]+(?:[-_.+][^\W\d_]+)*", f"{host.replace('.', ' ')} {rest}")
    return not any(_is_full_name(normalise(piece), piece, lang) for piece in pieces if normalise(piece) not in brands())


def _is_full_name(normal: str, piece: str, lang: Lang) -> bool:
    """A given name and a surname, apart or run together."""
    names = lexicon(lang)
    words = [normalise(word) for word in re.split(r"[-_.+]", piece)]
    pairs = [*pairwise(words), *((normal[:i], normal[i:]) for i in range(3, min(len(normal), 16)))]
    return any(len(last) > 3 and last in names.surnames and names.role(first) != "surname" for first, last in pairs)
