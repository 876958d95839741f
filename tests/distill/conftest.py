"""A mock teacher, documents for it to label, and tiny encoders with random weights."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random

import pytest

from spacy_pii.distill.guideline import DEFAULT, read_guideline
from spacy_pii.distill.quantise import from_four_bits, to_four_bits
from spacy_pii.distill.store import open_store

NAMES = ["Quillon Vexmoor", "Zarabeth Oddny", "Ysolde Brakkenridge", "Thaddric Wumpole"]
WORDS = "the valve pump was checked and cleaned before a long night shift then oil belt door left open near old mill"


def quotes(text):
    found = re.finditer(rf"(?P<PERSON>{'|'.join(NAMES)})|(?P<BADGE>ZQ-\d+)", text)
    return [{"text": match[0], "label": match.lastgroup} for match in found]


class MockTeacher(ThreadingHTTPServer):
    """Labels our names and badges. `script` maps a request to a status, a body, a content or bytes to send."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.script = [], lambda text, request: None

    @property
    def texts(self):
        return [request["messages"][-1]["content"] for request in self.requests]

    def completion(self, content, finish="stop"):
        message = {"role": "assistant", "content": content}
        return {"choices": [{"message": message, "finish_reason": finish}], "usage": {"total_tokens": 1000}}

    def handle_error(self, request, client_address):
        """A test that kills its client breaks the pipe."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = request["messages"][-1]["content"]
        self.server.requests.append(request)
        labels = json.dumps(request["response_format"])
        reply = self.server.script(text, request)
        if reply is None:
            reply = json.dumps({"spans": [span for span in quotes(text) if span["label"] in labels]})
        if isinstance(reply, bytes):  # all that is sent before the connection closes
            self.wfile.write(reply)
            return
        if isinstance(reply, int):
            reply = reply, {"error": {"message": f"Cannot read {text}"}}
        status, body = reply if isinstance(reply, tuple) else (200, self.server.completion(reply))
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        headers = {"Content-Type": "application/json", "Content-Length": len(data), "Retry-After-Ms": 1}
        for name, value in (headers | {"Location": f"{self.server.url}/elsewhere"}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def running_server():
    with MockTeacher() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def server(running_server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    running_server.requests, running_server.script = [], lambda text, request: None
    return running_server


@pytest.fixture
def store(tmp_path):
    with open_store(tmp_path / "store.sqlite") as opened:
        yield opened


@pytest.fixture(scope="session")
def guideline():
    return read_guideline(DEFAULT)


@pytest.fixture(scope="session")
def names():
    return NAMES


@pytest.fixture(scope="session")
def notes():
    """Sixty different notes, each with a name and a badge."""
    random = Random(0)

    def note():
        parts = [*random.sample(WORDS.split(), 10), random.choice(NAMES), f"ZQ-{random.randrange(100, 999)}"]
        return " ".join(random.sample(parts, len(parts))) + "."

    return [note() for _ in range(60)]


@pytest.fixture(scope="session")
def gold_lines():
    def lines(texts):
        for text in texts:
            starts = [(text.index(quote["text"]), quote) for quote in quotes(text)]
            spans = [{"start": at, "end": at + len(quote["text"]), "label": quote["label"]} for at, quote in starts]
            yield json.dumps({"text": text, "spans": spans}) + "\n"

    return lambda texts: "".join(lines(texts))


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """Makes an encoder of a model type, with a SentencePiece vocabulary of letters and a few words."""
    import string

    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

    def make(model_type):
        special = ["<s>", "<pad>", "</s>", "<unk>"]
        pieces = [*special, "▁", "¶", *string.printable[:94], *(f"▁{word}" for word in WORDS.split())]
        tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
        tokenizer.add_special_tokens(special)
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", None, [("<s>", 0), ("</s>", 2)])
        size = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
        config = AutoConfig.for_model(model_type, vocab_size=len(pieces), pad_token_id=1, initializer_range=0.1, **size)
        folder = tmp_path_factory.mktemp("encoder")
        torch.manual_seed(0)
        model = AutoModel.from_config(config)
        words = model.get_input_embeddings().weight.detach().numpy()
        words[:] = from_four_bits(*to_four_bits(words))  # so that exporting loses nothing there
        model.save_pretrained(folder)
        PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>").save_pretrained(folder)
        return folder

    return make
