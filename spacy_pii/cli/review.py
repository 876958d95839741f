"""``review``."""

import secrets
import socket
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_pii.cli.files import file_options
from spacy_pii.cli.settings import Options, detection_options, replacement_options, with_settings
from spacy_pii.errors import SettingError


@with_settings(file_options, detection_options, replacement_options)
def review(
    settings: Options,
    paths: Annotated[list[Path], Argument(help="Files or folders.")],
    output: Annotated[Path, Option("--output", "-o", help="Where Release writes.")],
    decisions: Annotated[Path | None, Option(help="The decisions, if not in OUTPUT.review/decisions.jsonl.")] = None,
    gold: Annotated[Path | None, Option(help="Where to export gold, if not to OUTPUT.review/gold.jsonl.")] = None,
    report: Annotated[Path | None, Option(help="The run's record, if not in OUTPUT.review/report.json.")] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 0,
    tenant: Annotated[str | None, Option(help="Each tenant gets other surrogates.")] = None,
    subject: Annotated[str | None, Option(help="The patient or customer whom the text is about.")] = None,
    keep_pictures: Annotated[bool, Option("--keep-pictures", help="Keep a document's pictures, unexamined.")] = False,
) -> None:
    """Check and correct the findings on a local page, and then release the files."""
    from spacy_pii.batch.job import Job
    from spacy_pii.review.outputs import Outputs
    from spacy_pii.review.session import Session
    from spacy_pii.settings import Settings

    try:
        import uvicorn

        from spacy_pii.service.review import create_review_app
    except ModuleNotFoundError as error:
        raise SettingError(f'`review` needs {error.name}. Install the extra: pip install ".[serve]"') from None

    options = settings.pop("job")
    job = Job(Settings(**settings), **options, tenant=tenant, subject=subject, keep_pictures=keep_pictures)
    with socket.create_server(("127.0.0.1", port)) as listener:
        session, token = Session(job, paths, Outputs(output, decisions, gold, report)), secrets.token_urlsafe(32)
        reviewed = session.progress()["reviewed"]
        if session.notice:
            print(session.notice, file=sys.stderr)
        print(
            f"Documents reviewed: {sum(reviewed):,} of {len(reviewed):,}. Open this address in a browser:",
            f"http://127.0.0.1:{listener.getsockname()[1]}/{token}/",
            f"Each decision is saved in {session.outputs.decisions}. Ctrl+C stops, and the same command goes on.",
            sep="\n",
            flush=True,
        )
        # uvicorn's own log of requests would show the token.
        app = create_review_app(session, token)
        config = uvicorn.Config(app, access_log=False, log_config=None, ws="none", lifespan="off")
        uvicorn.Server(config).run([listener])
