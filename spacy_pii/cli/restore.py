"""``restore`` and ``erase``."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_pii.cli.files import Output
from spacy_pii.errors import InputError, SettingError
from spacy_pii.formats.output import whole_output
from spacy_pii.formats.sources import check_output, list_sources
from spacy_pii.formats.text import read_text

VaultPath = Annotated[Path, Option("--vault", help="The vault that `anonymize --vault` wrote.", show_default=False)]


def restore(
    vault: VaultPath,
    path: Annotated[Path | None, Argument(help="A text, CSV or JSON file. Without one, standard input.")] = None,
    output: Output = None,
    tenant: Annotated[str | None, Option(help="The tenant that the text was anonymised for.")] = None,
    subject: Annotated[str | None, Option(help="Also restore this subject's name parts and dates.")] = None,
    format: Annotated[str | None, Option(help="text, csv, tsv, json or jsonl, if not as the name says.")] = None,
    delimiter: Annotated[str | None, Option(help="A table's delimiter: one character, or tab.")] = None,
    header_line: Annotated[int | None, Option(min=0, help="The line of a table's header, or 0 for none.")] = None,
    encoding: Annotated[str | None, Option(help="The text's encoding, if it is not recognised.")] = None,
) -> None:
    """Put the originals back in place of a vault's surrogates."""
    from spacy_pii.batch.job import Job
    from spacy_pii.batch.restoring import restored
    from spacy_pii.restoring.restorer import Restorer
    from spacy_pii.settings import Settings

    if path and path.is_dir():
        raise InputError(f"{path} is a folder. Restore one file at a time.")
    if output and output.exists() and vault.exists() and output.samefile(vault):
        raise SettingError("The output would overwrite the vault.")
    paths = [path] if path else []
    [source] = sources = list_sources(paths)
    job = Job(
        Settings(), format=format and format.lower(), delimiter="\t" if delimiter in ("tab", r"\t") else delimiter
    )
    format = source.format(job.format)
    check_output(output, paths, sources, folder=False)
    restorer = Restorer(vault=vault, tenant=tenant, subject=subject)
    with source.open() as raw, whole_output(output) as stream:
        file = read_text(raw, source.name, encoding)
        stream.write(file.bom.encode(file.encoding))
        pieces = restored(restorer, file.chunks, source.name, format, job.delimiter, header_line)
        try:
            stream.writelines(piece.encode(file.encoding) for piece in pieces)
        except UnicodeEncodeError:
            raise InputError(f"{source.name}: an original does not fit {file.encoding}. Use UTF-8.") from None
    if restorer.left_alone:
        why = "another subject's" if subject else "name parts and dates, which need --subject"
        print(f"Left alone: {restorer.left_alone} (ambiguous, or {why}).", file=sys.stderr)


def erase(
    vault: VaultPath,
    tenant: Annotated[str | None, Option(help="The tenant to erase, or whose subject to erase.")] = None,
    subject: Annotated[str | None, Option(help="The subject to erase.")] = None,
) -> None:
    """Remove a subject or a tenant from a vault, for good."""
    from spacy_pii.vault import Vault

    with Vault(vault) as opened:
        count = opened.erase(subject=subject, tenant=tenant)
    print(f"Erased entries: {count}.", file=sys.stderr)
