"""The structure of what programs write: log lines, and the names of classes, functions and packages."""

import re
from typing import NamedTuple

from spacy_pii.lang import Lang
from spacy_pii.lang.vocabulary import word_sets
from spacy_pii.text.words import split

#: A word, or several that are joined as in code.
TOKEN = re.compile(r"\w[\w$]*+(?>(?:(?:\.|::)\w[\w$]*+)*)")
_MAX_LINE = 2000
_LEVELS = "TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|SEVERE|CRIT|CRITICAL|FATAL"
_TIME = r"\d\d?[:.]\d\d[:.]\d\d(?:[.,:]\d{1,9})?"
_NAME = r"[A-Za-z(][\w.$/()-]{0,120}+"
# After the level: a process id and a thread, and then the logger.
_LOGGER = rf"[\]:]?[ \t|:-]{{1,40}}+(?:\d{{1,7}} --- )?(?:\[[^\]\n]{{0,120}}\][ -]{{1,4}})?(?P<source>{_NAME})?"
_HEADS = [
    re.compile(pattern)
    for pattern in (
        # syslog: the time, a host, and a program with its process id
        rf".{{0,24}}?{_TIME}\S{{0,6}} \S{{1,64}} (?P<source>{_NAME}(?: [A-Z]\w{{1,20}}){{0,3}}\[\d{{1,7}}\])",
        rf"[A-Z][a-z]{{2}} [ \d]\d {_TIME} \S{{1,64}} (?P<source>{_NAME})(?: [\d.]{{1,12}})?: ",
        # a time and a level
        rf".{{0,80}}?(?:{_TIME}|\d{{6}} \d{{6}}).{{0,80}}?"
        rf"(?:\b(?:{_LEVELS}|LOG)\b|(?:(?<=[\[=\"|:])|(?<=\d )|(?<=\d, ))(?i:{_LEVELS})(?=[\]\"|:]|  | \w+=)){_LOGGER}",
        rf"\[?(?:{_LEVELS})\b{_LOGGER}(?=:|(?<=\.[a-z]{{3}}) )",
        # Android's logcat, Google's glog, the kernel's ring buffer, and a frame of a stack trace
        rf"[\d-]{{5,10}} {_TIME} +\d+ +\d+ [VDIWEF] (?P<source>{_NAME})",
        rf"[IWEF]\d{{4}} {_TIME} +\d+ (?P<source>{_NAME}:\d+)\]",
        r"\[ *\d+\.\d{6}\] (?P<source>)",
        r"\s+at (?P<source>[\w$]+\.[\w.$<>/]+) ?\(",
    )
]
_FACILITY = re.compile(rf"(?<= )(?:[A-Z]{{2,12}} ){{2,3}}(?:{_LEVELS})\b")
_VERB = re.compile(r"['\"]? (?:has |just )?([^\W\d_]{2,20})")
_SURELY_CODE = re.compile(
    r"::|^std(?:in|out|err)\Z|\w\$[A-Z]|^(?:com|org|net|io|java|javax|sun|android|scala)\.[a-z]\w*\."
)


def _words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


#: What the name of a function starts with.
VERBS = _words(
    """add alloc apply build call cancel check clear close compute connect convert create decode delete disable
    dispatch enable encode exec execute fetch find flush format get handle init initialize insert invoke is list
    load lock log lookup make mount notify open parse poll print process put query read receive register release
    remove render reset resolve restart resume run save scan search send set setup shutdown start stop submit sync
    update validate verify wait write"""
)
#: What the name of a class ends with.
NOUNS = _words(
    """adapter allocator api buffer builder cache callback channel client config configuration connection context
    controller daemon driver endpoint error event exception executor factory filter handler helper impl interface
    listener loader logger manager module monitor parser plugin pool protocol provider proxy queue reader registry
    request resolver response runner runtime scheduler server service session socket stream task thread timeout
    timer util utils worker wrapper writer"""
)
#: Software and makers that no person is named after.
PLATFORMS = _words(
    """amd android apache bluetooth centos chromium cocoa debian dependabot docker firefox gecko github gnu gradle
    hadoop intel java javascript jvm kubernetes linux maven mozilla mysql nginx npm openjdk openssl postgres
    postgresql python redis selinux sqlite systemd ubuntu unix webkit windows"""
)
#: All the words of computing.
TERMS = _words(
    """addr app args auth bios block boot bugfix bus chore conf core cpu ctx data db dev device dir disk dns env feat
    feature file fs host hotfix http https id index io ip irq job json kernel len lib localhost machine map mem
    memory msg net node null num packet param pci peer proc refactor renovate rpc sql src ssh ssl state status
    storage sys system tcp tls tmp udp uri url usb xml"""
).union(VERBS, NOUNS, PLATFORMS, _LEVELS.lower().split("|"))

_OWNERS = word_sets("secrets.login", "secrets.password", "secrets.api_key", "headers.people", "logs.actors")
_PREPOSITIONS = word_sets("logs.prepositions")
_FILLERS = word_sets("cues.fillers", "cues.number")
_ACTIONS = word_sets("logs.actions")


class LogLine(NamedTuple):
    """Where a log line names the program or the logger that wrote it. The stretch may be empty."""

    source_start: int
    source_end: int
    #: The columns in capitals before the level, such as a facility.
    facility: range = range(0)


def log_line(text: str, at: int) -> LogLine | None:
    """The log line that holds a place. A time alone does not make one, since chats have times too.

    >>> log_line("May  3 10:15:01 web1 cron[88]: done", 32)[:2]
    (21, 29)
    """
    start = text.rfind("\n", max(0, at - _MAX_LINE), at) + 1
    if at - start <= _MAX_LINE:
        for pattern in _HEADS:
            if head := pattern.match(text, start, start + 500):
                facility = _FACILITY.search(text, start, head.end())
                return LogLine(*head.span("source"), range(*facility.span()) if facility else range(0))
    return None


def is_surely_code(token: re.Match[str]) -> bool:
    """Whether a token has punctuation that only code has: `a::b`, `run()`, `org.example.App`, `request.GET["q"]`."""
    text, end = token.string, token.end()
    is_member_used = "." in token[0] and text.startswith(("['", '["', "('", '("'), end)
    return is_member_used or text.startswith("()", end) or bool(_SURELY_CODE.search(token[0]))


def follows_owner(text: str, start: int, lang: Lang) -> bool:
    """Whether a word such as "user" or "password" says that the value here is someone's."""
    words = [word for word in _words_before(text, start) if word not in _FILLERS[lang]]
    return bool(words) and words[-1] in _OWNERS[lang]


def may_be_actor(text: str, start: int, end: int, lang: Lang) -> bool:
    """Whether a value stands where a log names who did something: after "by", or before "logged"."""
    return acts(text, end, lang) or not _PREPOSITIONS[lang].isdisjoint(_words_before(text, start)[-1:])


def acts(text: str, end: int, lang: Lang) -> bool:
    """Whether the word that ends here is the subject of something that people do."""
    verb = _VERB.match(text, end)
    return bool(verb and verb[1] in _ACTIONS[lang])


def _words_before(text: str, start: int) -> list[str]:
    return split(text[max(0, start - 40) : start].rpartition("\n")[2])
