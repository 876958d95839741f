"""``serve``."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from spacy_pii.cli.settings import Options, detection_options, replacement_options, with_settings
from spacy_pii.errors import SettingError


@with_settings(detection_options, replacement_options)
def serve(
    settings: Options,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    tokens: Annotated[
        Path | None, Option(envvar="SPACY_PII_TOKENS_FILE", help="A TOML file with each tenant's bearer tokens.")
    ] = None,
    trusted_network: Annotated[
        bool, Option("--trusted-network", help="Serve callers without a token on any address. They cannot restore.")
    ] = False,
    presidio_surrogates: Annotated[
        bool, Option("--presidio-surrogates", help="Let Presidio's /anonymize give surrogates, and not <PERSON>.")
    ] = False,
    upstream: Annotated[
        str | None, Option(help="Be a gateway to this language model API, such as http://localhost:8080/v1.")
    ] = None,
    upstream_timeout: Annotated[float, Option(min=0.001, help="The upstream's longest silence, in seconds.")] = 600,
    keep_pictures: Annotated[
        bool, Option("--keep-pictures", help="Let the gateway forward pictures, which are not examined.")
    ] = False,
    max_body: Annotated[int, Option(min=1, help="The largest request, in bytes.")] = 2**20,
    concurrency: Annotated[int, Option(min=1, help="Requests that are worked on at once.")] = 2,
    queue: Annotated[int, Option(min=0, help="Further requests that may wait, for each tenant.")] = 64,
) -> None:
    """Run the HTTP service, with a page at / and Presidio's routes, and with --upstream an LLM gateway."""
    try:
        import uvicorn

        from spacy_pii.service.access import Access, is_loopback, read_tokens
        from spacy_pii.service.app import create_app
        from spacy_pii.service.engines import Engines
        from spacy_pii.service.gate import Limits
        from spacy_pii.service.gateway import Upstream
        from spacy_pii.service.responses import log
        from spacy_pii.settings import Settings
    except ModuleNotFoundError as error:
        raise SettingError(f'`serve` needs {error.name}. Install the extra: pip install ".[serve]"') from None

    access = Access(read_tokens(tokens) if tokens else None, trusted_network=trusted_network)
    if access.local_only and not is_loopback(host):
        raise SettingError(
            "Other machines could reach this address. Give --tokens FILE, "
            "or --trusted-network if everyone who can reach it may use the service."
        )
    limits = Limits(max_body, concurrency, queue)
    provider = None
    if upstream is not None:
        provider = Upstream(upstream, timeout=upstream_timeout, keep_pictures=keep_pictures)
        settings["policy"] = settings["policy"] or "prompt"
    engines = Engines(Settings(**settings))
    app = create_app(engines, access, limits, presidio_surrogates=presidio_surrogates, upstream=provider)
    logging.basicConfig(format="%(asctime)s %(message)s")
    for logger in (log, logging.getLogger("uvicorn")):
        logger.setLevel(logging.INFO)
    # uvicorn's own log of requests would show paths and queries.
    uvicorn.run(app, host=host, port=port, access_log=False, log_config=None, ws="none", workers=1)
