"""The ``spacy-pii`` command. Its modules import what is heavy only when their command runs."""

import os
import signal
import sys
import warnings

import typer

from spacy_pii.cli import audit, cluster, distill, evaluate, files, restore, review, serve
from spacy_pii.errors import PiiError, SettingError
from spacy_pii.keys import new_key

app = typer.Typer(
    help="Find personal information in text and replace it with realistic surrogates.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # a traceback with local variables would quote the document
    rich_markup_mode=None,
)
app.command()(files.anonymize)
app.command()(files.detect)
app.command()(files.plan)
app.command()(review.review)
app.command()(evaluate.evaluate)
app.command()(evaluate.convert)
app.command()(restore.restore)
app.command()(restore.erase)
app.command()(serve.serve)
app.command()(audit.audit)
app.command()(cluster.cluster)
app.command()(distill.init)
app.add_typer(distill.app, name="distill")


@app.command()
def keygen() -> None:
    """Print a new key, for SPACY_PII_KEY or the file that SPACY_PII_KEY_FILE names."""
    print(new_key())


def main() -> None:
    warnings.showwarning = lambda message, *_, **__: print(f"Warning: {message}", file=sys.stderr)
    # Unwind as on Ctrl-C, so that workers are stopped and drafts removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="spacy-pii")
    except PiiError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, SettingError) else 1)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if isinstance(error.filename, str | bytes) else ""
        print(f"Error: {place}{error.strerror or error}.", file=sys.stderr)
        sys.exit(1)
