import pytest

from spacy_pii import Anonymizer, InputError
from spacy_pii.service.access import Access, read_tokens

ACME, ACME_OLD, BOLT = "a1" * 16, "a2" * 16, "b1" * 16
TENANTS = {ACME: "acme", ACME_OLD: "acme", BOLT: "bolt"}
TEXT = "Write to anna.smith@fernmail.org."


def post(client, route, token=None, **body):
    return client.post(route, json=body, headers={"Authorization": f"Bearer {token}"} if token else {})


def test_with_tokens_every_route_that_takes_text_needs_one(serve):
    client = serve(access=Access(TENANTS))
    routes = [route for route, methods in client.get("/openapi.json").json()["paths"].items() if "post" in methods]
    assert len(routes) == 11
    for route in routes:
        for token in (None, "c1" * 16):
            response = post(client, route, token, text=TEXT)
            assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert client.get("/health", headers={"Host": "pii.example.org"}).status_code == 200


def test_the_token_alone_picks_the_tenant(serve, key):
    client, anonymizer = serve(access=Access(TENANTS, trusted_network=True)), Anonymizer(key=key, detectors=["rules"])
    texts = {token: post(client, "/v1/anonymize", token, text=TEXT).json()["text"] for token in [*TENANTS, None]}
    assert texts == {token: anonymizer.anonymize(TEXT, tenant=TENANTS.get(token)).text for token in texts}
    assert len(set(texts.values())) == 3
    assert post(client, "/v1/anonymize", BOLT, text=TEXT, tenant="acme").status_code == 422
    assert post(client, "/v1/anonymize", "c1" * 16, text=TEXT).status_code == 401


def test_only_its_own_tenant_restores_a_text(serve, tmp_path):
    client = serve(access=Access(TENANTS, trusted_network=True), vault=tmp_path / "vault.db")
    new = post(client, "/v1/anonymize", ACME, text=TEXT).json()["text"]
    assert post(client, "/v1/restore", ACME_OLD, text=new).json()["text"] == TEXT != new
    assert post(client, "/v1/restore", BOLT, text=new).json()["text"] == new
    batch = post(client, "/v1/restore/batch", ACME, items=[{"text": new}, {"text": "Hello."}]).json()
    assert [result["text"] for result in batch["results"]] == [TEXT, "Hello."]
    untenanted = post(client, "/v1/anonymize", text=TEXT).json()["text"]
    assert post(client, "/v1/restore", ACME, text=untenanted).json()["text"] == untenanted


@pytest.mark.parametrize("access", [Access(), Access(trusted_network=True), Access(TENANTS, trusted_network=True)])
def test_restoring_always_needs_a_token(serve, tmp_path, access):
    client = serve(access=access, vault=tmp_path / "vault.db")
    new = post(client, "/v1/anonymize", text=TEXT).json()["text"]
    assert post(client, "/v1/restore", text=new).status_code == 401
    assert post(client, "/v1/restore/batch", items=[{"text": new}]).status_code == 401


def test_a_tokens_file_as_notepad_saves_it(tmp_path):
    lines = ["format = 1", "", "[tenants]", f'acme = ["{ACME}", "{ACME_OLD}"]  # rotating', f"bolt = '{BOLT}'"]
    (tmp_path / "t.toml").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert read_tokens(tmp_path / "t.toml") == TENANTS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"format = 1\n[tenants]\nacme = {ACME}\n", r"t\.toml:3: .* not valid TOML"),
        (f'[tenants]\nacme = "{ACME}"', "expected format = 1"),
        ("format = 1\n[tenants]", "expected format = 1"),
        (f'format = 2\n[tenants]\nacme = "{ACME}"', "reads only"),
        (f'format = 1\n[tenants]\n{ACME} = "acme"', "a token of tenant 1 is not 32"),
        ("format = 1\n[tenants]\nacme = []", "a token of tenant 1 is not 32"),
        (f'format = 1\n[tenants]\nacme = "{ACME}"\nbolt = "{ACME}"', "tenant 2 shares a token"),
        (f'format = 1\n[tenants]\nacme = "{ACME}"\n"acme " = "{BOLT}"', "name of tenant 2"),
    ],
)
def test_a_wrong_tokens_file_is_refused_without_showing_a_token(tmp_path, content, message):
    (tmp_path / "t.toml").write_text(content)
    with pytest.raises(InputError, match=message) as caught:
        read_tokens(tmp_path / "t.toml")
    assert ACME not in str(caught.value)
