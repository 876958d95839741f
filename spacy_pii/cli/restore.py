"""``restore`` and ``erase``."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_pii.cli.files import Delimiter, Encoding, FormatName, HeaderLine, Output
from spacy_pii.errors import InputError, SettingError
from spacy_pii.formats.output import whole_output
from spacy_pii.formats.sources import check_output, list_sources

VaultPath = Annotated[Path, Option("--vault", help="The vault that `anonymize --vault` wrote.", show_default=False)]


def restore(
    vault: VaultPath,
    path: Annotated[Path | None, Argument(help="A text, CSV or JSON file. Without one, standard input.")] = None,
    output: Output = None,
    tenant: Annotated[str | None, Option(help="The tenant that the text was anonymised for.")] = None,
    subject: Annotated[str | None, Option(help="Also restore this subject's name parts and dates.")] = None,
    format: FormatName = None,
    delimiter: Delimiter = None,
    header_line: HeaderLine = None,
    encoding: Encoding = None,
) -> None:
    """Put the originals back in place of a vault's surrogates."""
    from spacy_pii.batch.restoring import restored
    from spacy_pii.formats.base import Options
    from spacy_pii.formats.registry import format_of
    from spacy_pii.restoring.restorer import Restorer

    if path and path.is_dir():
        raise InputError(f"{path} is a folder. Restore one file at a time.")
    if output and output.exists() and vault.exists() and output.samefile(vault):
        raise SettingError("The output would overwrite the vault.")
    paths = [path] if path else []
    [source] = sources = list_sources(paths)
    options = Options(encoding, delimiter=delimiter, header_line=header_line, restores=True)
    open_document = format_of(source.relative, source.name, format)
    check_output(output, paths, sources, folder=False)
    restorer = Restorer(vault=vault, tenant=tenant, subject=subject)
    with source.open() as raw, whole_output(output) as stream:
        document = open_document(raw, source.name, options)
        document.write(restored(restorer, document), stream)
    if restorer.left_alone:
        why = "another subject's" if subject else "name parts and dates, which need --subject"
        print(f"Left alone: {restorer.left_alone} (ambiguous, or {why}).", file=sys.stderr)


def erase(
    vault: VaultPath,
    tenant: Annotated[str | None, Option(help="The tenant to erase, or whose subject to erase.")] = None,
    subject: Annotated[list[str] | None, Option(help="A subject to erase. Can be repeated.")] = None,
) -> None:
    """Remove subjects or a tenant from a vault, for good."""
    from spacy_pii.vault import Vault

    with Vault(vault) as opened:
        count = opened.erase(subject=subject or None, tenant=tenant)
    print(f"Erased entries: {count}.", file=sys.stderr)
