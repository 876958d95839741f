"""``annotate``: a teacher labels passages, within a budget, and is never asked the same question twice."""

import hashlib
import heapq
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace

from spacy_pii.distill.guideline import Guideline
from spacy_pii.distill.store import Answer, Passage, Store
from spacy_pii.distill.teacher import Teacher, Unanswered
from spacy_pii.errors import InputError
from spacy_pii.gold.labelled import Labelled
from spacy_pii.lang import REGIONS

# So many passages in a row without an answer mean that the server is at fault, and not a passage.
_GIVE_UP = 8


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
        if answer is None or (answer.failure and retry_failed):
            waiting.append(passage)
        else:
            tally.add(answer)
            tally.reused += 1
    advance(len(passages) - len(waiting))
    asked_before = {digest for _, digest in stored}
    changed = sum(p.digest in asked_before and (current[p.lang], p.digest) not in stored for p in waiting)
    if changed:
        notice(f"The prompt differs from the one that labelled {changed} passages: asking again.")

    running: dict[Future[Answer], int] = {}  # with the tokens that are set aside for each

    def keep(answer: Answer) -> None:
        earlier = stored.get((answer.prompt, answer.digest))
        store.put_answers([replace(answer, tokens=answer.tokens + (earlier.tokens if earlier else 0))])
        tally.add(answer)
        tally.tokens += answer.tokens

    in_a_row = 0
    with ThreadPoolExecutor(concurrency) as pool:
        try:
            while True:
                while waiting and len(running) < concurrency:
                    prompt = prompts[waiting[0].lang]
                    cost = teacher.most_tokens(prompt, waiting[0])
                    if tally.tokens + sum(running.values()) + cost > budget:
                        break
                    running[pool.submit(teacher.ask, prompt, waiting.popleft())] = cost
                if not running:
                    break
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    del running[future]
                    advance(1)
                    try:
                        keep(future.result())
                        in_a_row = 0
                    except Unanswered as error:
                        tally.unanswered[str(error)] += 1
                        if (in_a_row := in_a_row + 1) == _GIVE_UP:
                            raise InputError(
                                f"{_GIVE_UP} passages in a row got no answer ({error}). See the server's log: it must"
                                " support `response_format` with a JSON schema. The answers so far are kept."
                            ) from None
        finally:  # after an error or Ctrl-C, what is under way is paid for all the same
            for future in running:
                if future.exception() is None:
                    keep(future.result())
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
