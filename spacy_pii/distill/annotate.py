"""``annotate``: a teacher labels passages, within a budget, and is never asked the same question twice."""

import hashlib
import heapq
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from multiprocessing.pool import ThreadPool
from queue import SimpleQueue

from spacy_pii.distill.guideline import Guideline
from spacy_pii.distill.store import Answer, Passage, Store
from spacy_pii.distill.teacher import PAID_RETRIES, LostReply, Teacher, Unanswered
from spacy_pii.errors import InputError
from spacy_pii.gold.labelled import Labelled
from spacy_pii.lang import REGIONS

# So many passages in a row without an answer mean that the server is at fault, and not a passage.
_GIVE_UP = 8
# The failure under which the store keeps the cost of a question whose answer has not come. It is always asked again.
_NO_ANSWER = "no answer"


@dataclass
class Tally:
    """What became of the passages. `tokens` includes earlier runs of the same teacher and prompt."""

    labelled: int = 0
    failed: Counter[str] = field(default_factory=Counter)
    unanswered: Counter[str] = field(default_factory=Counter)
    over_budget: int = 0
    reused: int = 0
    tokens: int = 0

    def add(self, answer: Answer) -> None:
        if answer.failure:
            self.failed[answer.failure] += 1
        else:
            self.labelled += 1


def sample(passages: Iterable[Passage], size: int, seed: int) -> list[Passage]:
    """A seeded sample, which every larger one with the same seed contains."""
    return heapq.nsmallest(size, passages, key=lambda p: hashlib.sha256(f"{seed}:{p.digest}".encode()).digest())


def annotate(
    store: Store,
    passages: Sequence[Passage],
    teacher: Teacher,
    guideline: Guideline,
    *,
    budget: int,
    concurrency: int,
    retry_failed: bool = False,
    advance: Callable[[int], None] = lambda _: None,
    notice: Callable[[str], None] = lambda _: None,
) -> Tally:
    """Ask for the answers that the store lacks, and commit each one as it comes."""
    prompts = {lang: guideline.prompt(lang) for lang in REGIONS}
    current = {lang: prompt.fingerprint for lang, prompt in prompts.items()}
    stored = store.answers(teacher.name)
    tally = Tally(tokens=sum(answer.tokens for answer in stored.values() if answer.prompt in current.values()))
    waiting: deque[Passage] = deque()
    for passage in {(passage.lang, passage.digest): passage for passage in passages}.values():
        answer = stored.get((current[passage.lang], passage.digest))
        if answer is None or answer.failure == _NO_ANSWER or (answer.failure and retry_failed):
            waiting.append(passage)
        else:
            tally.add(answer)
            tally.reused += 1
    advance(len(passages) - len(waiting))
    asked_before = {answer.digest for answer in stored.values() if answer.failure != _NO_ANSWER}
    changed = sum(p.digest in asked_before and (current[p.lang], p.digest) not in stored for p in waiting)
    if changed:
        notice(f"The prompt differs from the one that labelled {changed} passages: asking again.")

    def record(passage: Passage, tokens: int, answer: Answer | None = None) -> None:
        """Commit a change in what a passage has cost, and its answer if there is one."""
        key = current[passage.lang], passage.digest
        earlier = stored.get(key) or Answer(teacher.name, *key, None, _NO_ANSWER)
        stored[key] = replace(answer or earlier, tokens=earlier.tokens + tokens)
        store.put_answers([stored[key]])
        tally.tokens += tokens

    def most_tokens(passage: Passage) -> int:
        return teacher.most_tokens(prompts[passage.lang], passage)

    def ask(passage: Passage) -> None:
        try:
            replies.put((passage, teacher.ask(prompts[passage.lang], passage, paid_retries=0)))
        except Exception as error:
            replies.put((passage, error))

    replies: SimpleQueue[tuple[Passage, Answer | Exception]] = SimpleQueue()
    lost: Counter[Passage] = Counter()
    running = in_a_row = 0
    stop: Exception | None = None  # raised once the answers that are under way, and paid for, have come
    with ThreadPool(concurrency) as pool:  # unlike an executor, it does not wait for its threads after Ctrl-C
        while True:
            while waiting and not stop and running < concurrency and tally.tokens + most_tokens(waiting[0]) <= budget:
                # Charged in advance, so that the budget also counts a question that a time-out or a signal cuts short.
                record(waiting[0], most_tokens(waiting[0]))
                pool.apply_async(ask, [waiting.popleft()])
                running += 1
            if not running:
                break
            passage, reply = replies.get()
            running -= 1
            if isinstance(reply, Answer):
                record(passage, reply.tokens - most_tokens(passage), reply)
                tally.add(reply)
                in_a_row = 0
            elif not isinstance(reply, LostReply):
                record(passage, -most_tokens(passage))
            elif lost[passage] < PAID_RETRIES:
                lost[passage] += 1
                waiting.appendleft(passage)
                continue
            advance(1)
            if isinstance(reply, Unanswered):
                tally.unanswered[str(reply)] += 1
                if (in_a_row := in_a_row + 1) == _GIVE_UP:
                    stop = stop or InputError(
                        f"{_GIVE_UP} passages in a row got no answer ({reply}). See the server's log: it must"
                        " support `response_format` with a JSON schema. The answers so far are kept."
                    )
            elif isinstance(reply, Exception):
                stop = stop or reply
    if stop:
        raise stop
    tally.over_budget = len(waiting)
    return tally


def labelled(store: Store, passages: Iterable[Passage], teacher: str, guideline: Guideline) -> Iterator[Labelled]:
    """Those passages that the teacher has labelled under this guideline, each with its document as its id."""
    current = {lang: guideline.prompt(lang).fingerprint for lang in REGIONS}
    answers = store.answers(teacher)
    for passage in passages:
        answer = answers.get((current[passage.lang], passage.digest))
        if answer and answer.spans is not None:
            yield Labelled(passage.document, passage.text, answer.spans, passage.lang, guideline.labels)
