"""The store of passages and of teachers' answers: a SQLite file, or PostgreSQL by URL."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from itertools import islice
from pathlib import Path

import sqlalchemy as sql
from sqlalchemy.exc import ArgumentError, OperationalError, SQLAlchemyError

from spacy_pii.errors import InputError, SettingError
from spacy_pii.gold.labelled import Mark

FORMAT = 1

#: Who wrote a passage.
USER, MODEL_WRITTEN = "user", "model-written"

_schema = sql.MetaData()
_format = sql.Table("pii_format", _schema, sql.Column("version", sql.Integer, primary_key=True))
_passages = sql.Table(
    "pii_passages",
    _schema,
    sql.Column("origin", sql.Text, primary_key=True),
    sql.Column("position", sql.Integer, primary_key=True),
    *(sql.Column(name, sql.Text, nullable=False) for name in ("digest", "document", "lang", "text")),
)
# An answer holds offsets and no text, and outlives its passage: collecting again costs nothing.
_answers = sql.Table(
    "pii_answers",
    _schema,
    *(sql.Column(name, sql.Text, primary_key=True) for name in ("teacher", "prompt", "digest")),
    sql.Column("spans", sql.JSON(none_as_null=True)),
    sql.Column("failure", sql.Text),
    sql.Column("tokens", sql.Integer, nullable=False),
)


@dataclass(frozen=True, slots=True)
class Passage:
    """A stretch of a document that a teacher labels at once."""

    document: str
    lang: str
    text: str

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()


@dataclass(frozen=True, slots=True)
class Answer:
    """What a teacher said of the passage `digest` under a `prompt`. A failure has no spans, not an empty list."""

    teacher: str
    prompt: str
    digest: str
    spans: tuple[Mark, ...] | None
    failure: str | None = None
    tokens: int = 0


class Store:
    def __init__(self, engine: sql.Engine) -> None:
        self._engine = engine
        with engine.begin() as db:
            _format.create(db, checkfirst=True)
            version = db.scalar(sql.select(_format))
            if version is None:
                db.execute(_format.insert().values(version=FORMAT))
            elif version != FORMAT:
                raise InputError(f"The store has format {version}: upgrade spacy-pii to use it.")
            _schema.create_all(db)

    def replace_passages(self, origin: str, passages: Iterable[Passage]) -> None:
        """Make these the only passages of an origin, or change nothing if reading them fails."""
        rows = ({**asdict(p), "origin": origin, "position": i, "digest": p.digest} for i, p in enumerate(passages))
        with self._engine.begin() as db:
            db.execute(_passages.delete().where(_passages.c.origin == origin))
            while batch := list(islice(rows, 1000)):
                db.execute(_passages.insert(), batch)

    def passages(self, origin: str) -> Iterator[Passage]:
        """The passages of an origin, in the order in which they came."""
        query = sql.select(*(_passages.c[field.name] for field in fields(Passage))).where(_passages.c.origin == origin)
        with self._engine.connect() as db:
            for row in db.execution_options(yield_per=1000).execute(query.order_by(_passages.c.position)):
                yield Passage(*row)

    def put_answers(self, answers: Iterable[Answer]) -> None:
        """Commit answers, in place of earlier ones to the same question."""
        rows = [{**asdict(a), "spans": a.spans and [(s.start, s.end, s.label) for s in a.spans]} for a in answers]
        same = (column == sql.bindparam(column.name) for column in _answers.primary_key)
        if rows:
            with self._engine.begin() as db:
                db.execute(_answers.delete().where(*same), rows)
                db.execute(_answers.insert(), rows)

    def answers(self, teacher: str) -> dict[tuple[str, str], Answer]:
        """A teacher's answers, by prompt and digest."""
        with self._engine.connect() as db:
            rows = db.execute(sql.select(_answers).where(_answers.c.teacher == teacher)).mappings()
            return {
                (row["prompt"], row["digest"]): Answer(
                    **{**row, "spans": None if row["failure"] else tuple(Mark(*span) for span in row["spans"])}
                )
                for row in rows
            }


@contextmanager
def open_store(location: str | Path) -> Iterator[Store]:
    """Open a SQLite file or a database URL. The driver's messages can quote a row or a password, so none is shown."""
    engine = _engine(str(location))
    name = engine.url.set(query={}).render_as_string(hide_password=True)
    try:
        yield Store(engine)
    except SQLAlchemyError as error:
        advice = " Check that it is reachable, writable and not locked." if isinstance(error, OperationalError) else ""
        raise InputError(f"The store {name} cannot be used ({type(error).__name__}).{advice}") from None
    finally:
        engine.dispose()


def _engine(location: str) -> sql.Engine:
    if "://" not in location:
        path = Path(location).expanduser()
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)  # it holds raw text
        return sql.create_engine(sql.URL.create("sqlite", database=str(path)), hide_parameters=True)
    try:
        url = sql.make_url(location)
        if url.drivername in ("postgres", "postgresql"):
            url = url.set(drivername="postgresql+psycopg")
        return sql.create_engine(url, hide_parameters=True, pool_pre_ping=True)
    except (ArgumentError, ValueError):
        raise SettingError("`store` must be a file, or a URL such as postgresql://user@host/database.") from None
    except ImportError:
        raise SettingError("The store's driver is missing. For PostgreSQL, install the [postgres] extra.") from None
