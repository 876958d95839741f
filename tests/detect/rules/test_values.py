"""Coordinates, wallets, recovery codes, passports' lines, settings files, mistyped accounts and keys by shape."""

import hashlib

import pytest

from spacy_pii.detect.rules import find
from spacy_pii.lang import parse_lang

HEX = hashlib.sha256(b"invented").hexdigest()
MIXED = "k9Zr4TqW81mXcV0bLs72HdYe5NfA3uJp"
SEED = "gravity lunar oyster brick velvet canyon ripple tunnel ozone marble fossil wagon"
NUMBERED = "\n".join(f"{i}. {word}" for i, word in enumerate(SEED.split(), 1))
#: Each value that must be found, and nothing else, stands between ‹ and ›.
HITS = {
    "LOCATION": [
        "bei ‹50°56'14.3\"N› ‹6°57'36.8\"E›, bitte",
        "tagged ‹40 deg 26' 46.30\" N›, ‹79 deg 58' 56.10\" W›.",
        "‹40°26′46″N› ‹79°58′56″W›",
        "cache at N ‹48° 51.395› E ‹002° 21.132›",
        "‹48.8584° N›, ‹2.2945° E›",
        "‹48,8584° N›; ‹2,2945° O›",
        "‹40 26 46 N› ‹79 58 56 W›",
        "GET /nearby?lat=‹47.620422›&lon=‹-122.349358› HTTP/1.1",
        '{"homeLatitude": ‹47.62›, "lng": ‹-122.34›}',
        "<lat>‹47.6204›</lat>",
        "I am at ‹47.620422›, ‹-122.349358›.",
        "geo:‹47.62›,‹-122.34›",
        "POINT(‹-122.349› ‹47.620›)",
        '"coordinates": [[‹-122.349›, ‹47.620›], [‹-122.35›, ‹47.63›]]',
        "$GPGGA,A,‹4807.038›,N,‹01131.000›,E,1",
        "Koordinaten: ‹50,9373›, ‹6,9602›",
    ],
    "ID": [
        f"sent to ‹0x{HEX[:40]}›.",
        "pay ‹bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4› now",
        "to ‹1BoatSLRHtKNngkdXEeobR76b53LETtpyT›",
        "USDT to ‹TQn9Y2khEsLJW1ChVWFMSMeRDow5KcbLSE›",
        "‹L898902C36UTO7408122F1204159ZE184226B›<<<<<‹10›",
        "IDD<<‹L7K40X2M91›<<<<<<<<<<<<<<<",
    ],
    "PERSON": ["read P<NLD‹VERSTEEG›<<‹MAARTEN›<‹JAN›<<<<<<<<<<<<<<<<<< and", "‹WINTERFELD›<<‹JOERG›<<<<<<<<<<<<<"],
    "SECRET": [
        f"I wrote ‹{SEED}› on it",
        f"my recovery phrase ‹{SEED}› and the app fails",
        f"seed: ‹{SEED.replace('velvet', 'velvit').replace('ozone', 'ozon')}›",
        f"1. ‹{NUMBERED[3:]}›",
        "Recovery codes:\n‹4471 9028›\n‹8830 1567›\n‹2096 7743›\nThanks",
        "Codes de secours :\n- ‹a41c9-e07d2›\n- ‹b85f3-6c0e1›\n- ‹fabba-deadb›",
        "Your backup codes. Keep them somewhere safe.\n1. ‹48213377›  2. ‹90417726›",
        '"backup_codes": ["‹x7k2m9qp›", "‹b4n8w1zt›"]',
        'password = """\n‹brisk otter window›\n"""\ntimeout = 30',
        "vault:\n  passphrase: |\n    ‹green kettle›\n    ‹under moon›\n  enabled: true",
        "- client_secret: >-\n    ‹green kettle›\n  enabled: true",
        "config: |\n  password: |\n    ‹green kettle›\n",
        "<db><Password>‹green kettle moon›</Password></db>",
        '<wsse:Password Type="text"><![CDATA[‹green kettle›]]></wsse:Password>',
        '<add key="SmtpPassword" value="‹green kettle›"/>',
        "<name>db.password</name>\n<value>‹kettle›</value>",
        "- name: DB_PASSWORD\n  value: ‹green kettle›\n- name: MODE\n  value: fast",
        "SMTP_PASS=‹winter is coming› # rotate\nMODE=very fast",
        *(
            f"I pasted ‹{key}›, sorry"
            for key in (
                f"dop_v1_{HEX}",
                f"dapi{HEX[:32]}",
                f"sntryu_{HEX}",
                f"pul-{HEX[:40]}",
                f"PMAK-{HEX[:24]}-{HEX[24:58]}",
                f"SK{HEX[:32]}",
                f"acme_live_{MIXED}",
                f"sntrys_{MIXED}==_{MIXED}/{MIXED[:9]}",
            )
        ),
    ],
    "IBAN": ["Hilda sent ‹GB82 WEST 1234 5698 7654 33› by text.", "try ‹DE89370400440532013001› then"],
    "CARD": ["Hilda sent ‹4539 1027 7314 6623› by text.", "try ‹4539102773146623› then"],
}
NEAR_MISSES = [
    "weights = [0.1234, 0.5678]",
    "row 12.3456, 45.6789, 33.1234, 8.1234",
    "It was 21.5°C, then 45° to the left, and took 12.50, 13.75 seconds.",
    "a long 12.50s pause; latency 47.62",
    f"commit {HEX[:40]} and sha256-{HEX} and build-{HEX[:40]} in main-{HEX[:32]}.js",
    f"req_{MIXED} chatcmpl-{MIXED}",
    "test_ConvertsUtf8ToUtf16WhenTheInputIsLong",
    "0x" + "0" * 40,
    "They would never have found that their little garden could become such lovely place again",
    "this will make you feel very good about what you can build there",
    "Backup codes are described under Settings, chapter Security.",
    "MASK = FIRST<<SHIFT|SECOND<<OTHER_SHIFT",
    "<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<",
    "description: |\n  green kettle\n<key>Some Name</key>",
    '<string name="password">Enter your password</string>',
    "password: |\n  ${DB_PASSWORD}\n",
    "part no. 4539 1027 7314 6623",
    "sizes 4000 5000 6000 7000",
]


def found(text):
    return [(f.label, text[f.start_char : f.end_char]) for f in find(text, parse_lang("en"))]


@pytest.mark.parametrize(("label", "marked"), [(label, text) for label, texts in HITS.items() for text in texts])
def test_hits(label, marked):
    values = [part.partition("›")[0] for part in marked.split("‹")[1:]]
    assert found(marked.replace("‹", "").replace("›", "")) == [(label, value) for value in values]


@pytest.mark.parametrize("text", NEAR_MISSES)
def test_near_misses(text):
    assert found(text) == []


def test_a_command_after_a_setting_stays():
    assert found("PGPASSWORD=Tr0ut9x psql -h db") == [("SECRET", "Tr0ut9x")]
