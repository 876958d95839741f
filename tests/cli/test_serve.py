import re
import subprocess
import sys

import httpx2
import pytest
import uvicorn
from typer.testing import CliRunner

from spacy_pii import Anonymizer, SettingError
from spacy_pii.cli import app

KEY, TOKEN = "0123456789abcdef" * 2, "a1" * 16


@pytest.fixture
def tokens(tmp_path, monkeypatch):
    monkeypatch.setenv("SPACY_PII_KEY", KEY)
    (tmp_path / "tokens.toml").write_text(f'format = 1\n[tenants]\nacme = "{TOKEN}"\n')
    return str(tmp_path / "tokens.toml")


def test_it_listens_beyond_loopback_only_with_tokens_or_on_a_trusted_network(tokens, monkeypatch):
    hosts = []
    monkeypatch.setattr(uvicorn, "run", lambda app, host, **_: hosts.append(host))

    def start(*options):
        CliRunner().invoke(app, ["serve", "--detectors", "rules", *options], catch_exceptions=False)

    for host in ("0.0.0.0", "::", "", "pii.example.org"):
        with pytest.raises(SettingError, match="--tokens FILE, or --trusted-network"):
            start("--host", host)
    start()
    start("--host", "0.0.0.0", "--tokens", tokens)
    start("--host", "::", "--trusted-network")
    assert hosts == ["127.0.0.1", "0.0.0.0", "::"]


def test_a_gateway_has_the_prompt_policy_unless_told_otherwise(tokens, monkeypatch):
    texts = []
    monkeypatch.setattr(
        uvicorn, "run", lambda app, **_: texts.append(app.state.engines.replacer().anonymize("3 May 2021"))
    )
    for options in ([], ["--policy", "clinical"]):
        command = ["serve", "--detectors", "rules", "--upstream", "http://127.0.0.1:1/v1", *options]
        CliRunner().invoke(app, command, catch_exceptions=False)
    assert [result.text == result.original for result in texts] == [True, False]


def test_the_real_command_agrees_with_the_library_and_logs_no_text(tokens, tmp_path):
    text = "Margaret Oyelaran wrote from oyelaran@fernmail.org on 3 May 2021."
    command = [sys.executable, "-m", "spacy_pii", "serve", "--port", "0", "--tokens", tokens]
    command += ["--vault", tmp_path / "vault.db"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            url = next(url[0] for line in server.stdout if (url := re.search(r"http://127\S+", line)))
            with httpx2.Client(base_url=url, headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False) as client:
                new = client.post("/v1/anonymize?Oyelaran", json={"text": text}, timeout=60).json()["text"]
                client.post("/v1/anonymize", json={"text": text, "mode": "tag"}, timeout=60).raise_for_status()
                client.get("/Oyelaran")
        finally:
            server.terminate()
        log = server.stdout.read()
    assert new == Anonymizer(key=KEY).anonymize(text, tenant="acme").text != text
    assert [path.name for path in tmp_path.glob("vault*")] == ["vault.db"]
    assert "/v1/anonymize 200" in log
    assert not any(secret in log.lower() for secret in ("oyelaran", TOKEN, KEY))
