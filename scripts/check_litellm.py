"""Run LiteLLM's Presidio guardrail against ``spacy-pii serve``. LiteLLM is large, so this is not part of the tests.

    python -m venv /tmp/litellm && /tmp/litellm/bin/pip install "litellm[proxy]"
    /tmp/litellm/bin/python scripts/check_litellm.py "$(which spacy-pii)"

It starts its own servers on loopback. The language model is LiteLLM's mock, so nothing leaves the machine.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

# Unless told so before the import, LiteLLM downloads its tables.
for table in ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "BLOG_POSTS", "AUTOROUTER_PRESETS", "POLICY_TEMPLATES"):
    os.environ[f"LITELLM_LOCAL_{table}"] = "True"

PROMPT = "Write to anna.smith@fernmail.org that card 4111 1111 1111 1111 is blocked. Badge B-20931."


def loopback_only(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host != "127.0.0.1":
        raise SystemExit(f"Stopped: LiteLLM was about to contact {host}.")


@contextmanager
def server(*options: str) -> Iterator[str]:
    command = [sys.argv[1], "serve", "--port", "0", *options]
    environment = {**os.environ, "SPACY_PII_KEY": "0123456789abcdef" * 2}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield next(url[0] for line in process.stderr or () if (url := re.search(r"http://127\S+", line)))
        finally:
            process.terminate()


async def chat(url: str, reply: str = "Done.", **options: Any) -> tuple[str, str]:
    """What the language model gets, and what the user gets back."""
    import litellm
    from litellm.proxy._types import UserAPIKeyAuth
    from litellm.proxy.guardrails.guardrail_hooks.presidio import _OPTIONAL_PresidioPIIMasking as Guardrail

    litellm.telemetry = False
    guardrail = Guardrail(presidio_analyzer_api_base=url, presidio_anonymizer_api_base=url, default_on=True, **options)
    request = {"model": "openai/mock", "messages": [{"role": "user", "content": PROMPT}]}
    try:
        sent = await guardrail.async_pre_call_hook(UserAPIKeyAuth(), litellm.DualCache(), request, "completion")
        answer = await litellm.acompletion(model=sent["model"], messages=sent["messages"], mock_response=reply)
        answer = await guardrail.async_post_call_success_hook(sent, UserAPIKeyAuth(), answer)
    finally:
        await guardrail._close_http_session()
    return sent["messages"][0]["content"], answer.choices[0].message.content


def check(name: str, passed: bool, seen: str) -> None:
    print(f"{'ok' if passed else 'FAILED':7}{name}: {seen}")
    if not passed:
        sys.exit(1)


async def main() -> None:
    from litellm.exceptions import BlockedPiiEntityError
    from litellm.types.guardrails import PiiEntityType

    print("LiteLLM", version("litellm"))
    with server() as url, tempfile.NamedTemporaryFile("w") as file:
        sent, _ = await chat(url)
        check("masking", sent.startswith("Write to <EMAIL_ADDRESS> that card <CREDIT_CARD> is blocked."), sent)
        sent, _ = await chat(url, pii_entities_config={"CREDIT_CARD": "MASK", "US_SSN": "MASK"})
        check("chosen entities", sent == PROMPT.replace("4111 1111 1111 1111", "<CREDIT_CARD>"), sent)
        sent, _ = await chat(url, pii_entities_config=dict.fromkeys(PiiEntityType, "MASK"))
        check("every entity that LiteLLM offers", not re.search("smith|1111", sent), sent)
        _, reply = await chat(url, "Sent to <EMAIL_ADDRESS_1>.", output_parse_pii=True)
        check("unmasking", reply == "Sent to anna.smith@fernmail.org.", reply)
        json.dump([{"supported_entity": "BADGE", "patterns": [{"name": "b", "regex": r"B-\d+", "score": 1}]}], file)
        file.flush()
        sent, _ = await chat(url, presidio_ad_hoc_recognizers=file.name, pii_entities_config={"BADGE": "MASK"})
        check("ad hoc recognizer", sent == PROMPT.replace("B-20931", "<BADGE>"), sent)
        try:
            check("blocking", False, (await chat(url, pii_entities_config={"CREDIT_CARD": "BLOCK"}))[0])
        except BlockedPiiEntityError as error:
            check("blocking", error.entity_type == "CREDIT_CARD", type(error).__name__)
    with server("--presidio-surrogates") as url:
        sent, _ = await chat(url)
        check("surrogates", "example." in sent and not re.search("<|smith|1111 1111", sent), sent)
    with server("--max-body", "10") as url:
        sent, _ = await chat(url)
        check("after an error, LiteLLM's default sends the raw text", sent == PROMPT, sent)
        try:
            check("with output_parse_pii it stops", False, (await chat(url, output_parse_pii=True))[0])
        except Exception as error:
            check("with output_parse_pii it stops", "413" in str(error), type(error).__name__)


if __name__ == "__main__":
    sys.addaudithook(loopback_only)
    asyncio.run(main())
