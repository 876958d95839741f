"""The interface of a file format: claim a file, read it as units, and write it back with each unit's edits."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import BinaryIO, ClassVar, Generic, NamedTuple, TypeVar

from spacy_pii.cells import Edit
from spacy_pii.detect.fields.roles import Fields
from spacy_pii.errors import SettingError
from spacy_pii.formats.records import Record


class Piece(NamedTuple):
    """Running text, from `offset` on. `place` tells a file's texts apart, and is printed, so it holds no data.

    A long text comes from `parts_with_whole_blocks`, which gives `before` and `after`. An edit may end in `after`.
    """

    text: str
    offset: int = 0
    place: str | None = None
    before: str = ""
    after: str = ""
    #: Whether the text is the name of an attached file, without its ending.
    is_file_name: bool = False
    #: The spans that are read as context and never written, such as a header's name.
    fixed: tuple[tuple[int, int], ...] = ()
    #: For a list of loose values, which shows no language, the running text that does.
    prose: str | None = None

    @property
    def language_sample(self) -> str:
        return self.text if self.prose is None else self.prose


Unit = Piece | Record
#: The edits to each cell of a record, in order. A piece counts as one cell.
Edits = Sequence[Sequence[Edit]]
U = TypeVar("U", bound=Unit)


@dataclass(frozen=True)
class Options:
    """What the user has said about the files. A format ignores what does not concern it."""

    encoding: str | None = None
    code_pages: Sequence[str] = ()
    delimiter: str | None = None
    header_line: int | None = None
    fields: Fields = field(default_factory=Fields)
    #: Whether edits hold originals, which must be written exactly. A surrogate may lose an accent.
    restores: bool = False
    #: Whether the pictures inside a document stay, unexamined.
    keep_pictures: bool = False
    #: Whether only the records are wanted, to decide the columns. A format may then leave out its running text.
    needs_only_rows: bool = False
    #: The code of the language that the user has stated.
    lang: str | None = None
    #: How many files this one lies inside.
    depth: int = 0
    #: The names of the FHIR patients read so far, by id. The files of a run share it.
    patients: dict[str, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n '):
            raise SettingError("--delimiter must be one character or the word tab, and no quote, space or line end.")


def texts_of(unit: Unit) -> list[str]:
    return [unit.text] if isinstance(unit, Piece) else [cell.text for cell in unit.cells]


def _no_new_link(link: str) -> None:
    """Unlike a lambda, this can be pickled."""


class Format(ABC, Generic[U]):
    """A format is a subclass, and an instance is one open file. Its stream stays open until `write` returns.

    Units are sent to other processes, so they hold only plain data. `read` may be some units ahead of `write`.
    """

    name: ClassVar[str]
    endings: ClassVar[tuple[str, ...]] = ()
    #: The kinds of unit that `read` yields.
    units: ClassVar[tuple[type, ...]]
    #: Whether the file is still valid if a broken record never reaches `write`.
    can_skip_records: ClassVar[bool] = False
    #: Whether parsers in C read the file. It is then opened in a child process, and must be picklable once it is read.
    needs_cap: ClassVar[bool] = False
    encoding: str | None = None

    def __init__(self, stream: BinaryIO, file_name: str, options: Options) -> None:
        self.stream, self.file_name, self.options = stream, file_name, options
        #: What `write` has left out or greyed, such as "pictures", "attachments" and "other parts".
        self.left_out: Counter[str] = Counter()
        #: For `write`: gives the new target of a link to another file of the run, and None for any other.
        self.renamed: Callable[[str], str | None] = _no_new_link

    @classmethod
    def claims(cls, path: PurePath) -> bool:
        return path.suffix.lower() in cls.endings

    @classmethod
    def is_document(cls) -> bool:
        """Return whether the format can `unpack`. Such a file is read whole before it is written, and then checked."""
        return cls.unpack is not Format.unpack

    @abstractmethod
    def read(self) -> Iterator[U]:
        """Yield all the text that `write` would pass on, or raise `InputError`."""

    @abstractmethod
    def write(self, edited: Iterable[tuple[U, Edits]], target: BinaryIO) -> None:
        """Write the file in the same form, given its units in order. `target` is empty and seekable."""

    def unpack(self, output: BinaryIO) -> Iterator[str]:
        """Yield all the text of what `write` wrote, decoded by another route than `read`, for a last check."""
        return iter(())

    def size(self, unit: U) -> int:
        """Estimate how many of the file's bytes the unit that was read last stands for, to show progress."""
        return len(unit.text if isinstance(unit, Piece) else unit.raw)
