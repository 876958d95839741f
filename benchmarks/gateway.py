"""What a chat costs beside a plain `anonymize`, how much a stream holds back, and the gateway's memory.

    python benchmarks/gateway.py [--chats 2] [--requests 10000] [options of serve]

The prompts are the English passages of the corpus. Times are those of the processor. For memory, it starts a gateway
and a provider that echoes, both on loopback.
"""

import argparse
import http.client
import json
import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle, islice
from pathlib import Path
from statistics import mean

import psutil
from service import fresh_text

from spacy_pii import Anonymizer
from spacy_pii.chat import completions
from spacy_pii.chat.exchange import Exchange
from spacy_pii.keys import new_key

WORDS, REPLY_WORDS, TURNS, READINGS = 300, 100, 50, 5
CORPUS = Path(__file__).parent.parent / "corpus" / "en"


def texts(sizes: list[int]) -> Iterator[str]:
    """Yield stretches of the corpus with these numbers of words, in turn."""
    raw = "\n".join(path.read_text("utf-8") for path in sorted(CORPUS.glob("*.txt")))
    words = cycle(re.findall(r"\S+\s+", re.sub(r"\[\[|\|[A-Z_]+\]\]|^===.*", "", raw, flags=re.MULTILINE)))
    return ("".join(islice(words, size)) for size in cycle(sizes))


def chat(*contents: str) -> dict:
    messages = [{"role": ("user", "assistant")[i % 2], "content": text} for i, text in enumerate(contents)]
    return {"model": "m", "messages": messages}


def milliseconds(run: Callable[..., object], argument: object) -> float:
    start = time.process_time()
    run(argument)
    return 1000 * (time.process_time() - start)


def costs(chats: int) -> None:
    anonymizer, prompts = Anonymizer(policy="prompt", key=new_key(), locale="en"), texts([WORDS])
    for text in islice(prompts, 5):
        anonymizer.anonymize_chat(chat(text))
    plain, first, held = [], [], []
    for number, text in enumerate(islice(prompts, 25 * chats)):
        runs = [(plain, anonymizer.anonymize, text), (first, anonymizer.anonymize_chat, chat(text))]
        for times, run, argument in runs[:: 1 if number % 2 else -1]:  # the second finds the words' caches warm
            times.append(milliseconds(run, argument))
        held += held_back(Exchange(anonymizer, completions, chat(text), keep_pictures=False))
    print(f"A prompt: {mean(first):.1f} ms, {mean(first) / mean(plain):.2f} times `anonymize`")
    print(f"Held back: {mean(held):.1f} characters on average, and {max(held)} at most")

    first, last, turns = [], [], texts([WORDS, REPLY_WORDS])
    for number in range(chats):
        history, run = list(islice(turns, 2 * TURNS + 9)), partial(anonymizer.anonymize_chat, tenant=f"{number}")
        run(chat(*history[: 2 * TURNS - 11]))
        for end in range(2 * TURNS - 9, len(history) + 1, 2):  # the turns around the fiftieth
            alone = partial(anonymizer.anonymize_chat, tenant=f"new {number}")
            runs = [(last, run, chat(*history[:end])), (first, alone, chat(history[end - 1]))]
            for times, each, request in runs[:: 1 if end % 4 == 1 else -1]:
                times.append(milliseconds(each, request))
    print(f"Turn {TURNS}: {mean(last):.1f} ms, {mean(last) / mean(first):.2f} times the same prompt as turn 1")


def held_back(exchange: Exchange) -> Iterator[int]:
    """Stream the prompt back in chunks of four characters, and yield how many wait after each."""
    text, replies = "> " + exchange.data["messages"][0]["content"], exchange.replies
    for at in range(0, len(text), 4):
        replies.feed(0, text[at : at + 4])
        yield len(replies.open[0]._reader._held)


class Echo(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        choices = [{"index": 0, "delta" if request["stream"] else "message": request["messages"][0]}]
        body = json.dumps({"choices": choices})
        self.send_response(200)
        self.send_header("content-type", "text/event-stream" if request["stream"] else "application/json")
        self.end_headers()
        self.wfile.write((f"data: {body}\n\ndata: [DONE]\n\n" if request["stream"] else body).encode())

    def log_message(self, *_: object) -> None:
        pass


def memory(requests: int, options: list[str]) -> None:
    provider = ThreadingHTTPServer(("127.0.0.1", 0), Echo)
    threading.Thread(target=provider.serve_forever, daemon=True).start()
    command = [sys.executable, "-m", "spacy_pii", "serve", "--port", "0", *options]
    command += ["--upstream", f"http://127.0.0.1:{provider.server_port}/v1"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | {"SPACY_PII_KEY": new_key()}
    ) as server:
        try:
            port = next(int(found[1]) for line in server.stderr if (found := re.search(r"127.0.0.1:(\d+)", line)))
            threading.Thread(target=lambda: sum(1 for _ in server.stderr), daemon=True).start()
            with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
                for number in range(1, requests + 1):
                    body = json.dumps(chat(fresh_text(number)) | {"stream": number % 2 == 0})
                    connection.request("POST", "/v1/chat/completions", body, {"Content-Type": "application/json"})
                    if b"@fernmail.org" not in connection.getresponse().read():
                        raise SystemExit(f"Request {number} was not restored.")
                    if number % (requests // READINGS) == 0:
                        size = psutil.Process(server.pid).memory_info().rss / 2**20
                        print(f"After {number:,} requests: {size:.0f} MiB", flush=True)
        finally:
            server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chats", type=int, default=2)
    parser.add_argument("--requests", type=int, default=10_000)
    arguments, options = parser.parse_known_args()
    if arguments.chats:
        costs(arguments.chats)
    if arguments.requests:
        memory(arguments.requests, options)
