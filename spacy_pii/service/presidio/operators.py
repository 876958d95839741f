"""Presidio's operators, and its way with results that overlap."""

import base64
import hashlib
import secrets
from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Literal, get_args

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.padding import PKCS7
from pydantic import Field, field_validator

from spacy_pii.errors import InputError
from spacy_pii.findings import Finding
from spacy_pii.service.responses import Body


class Replace(Body):
    type: Literal["replace"] = "replace"
    new_value: str | None = Field(default=None, max_length=1000, description="By default `<ENTITY_TYPE>`.")

    def apply(self, value: str, entity: str) -> str:
        return self.new_value or f"<{entity}>"


class Redact(Body):
    type: Literal["redact"]

    def apply(self, value: str, entity: str) -> str:
        return ""


class Keep(Body):
    type: Literal["keep"]

    def apply(self, value: str, entity: str) -> str:
        return value


class Mask(Body):
    type: Literal["mask"]
    masking_char: str = Field(max_length=1)
    chars_to_mask: int
    from_end: bool = False

    def apply(self, value: str, entity: str) -> str:
        count = max(0, min(self.chars_to_mask, len(value)))
        mask = self.masking_char * count
        return value[: len(value) - count] + mask if self.from_end else mask + value[count:]


class Hash(Body):
    type: Literal["hash"]
    hash_type: Literal["sha256", "sha512"] = "sha256"
    salt: str | None = Field(None, min_length=16, max_length=1000, description="By default a new one for each value.")

    def apply(self, value: str, entity: str) -> str:
        salted = value + (self.salt or secrets.token_hex(32))
        return hashlib.new(self.hash_type, salted.encode("utf-8", "surrogatepass")).hexdigest()


class _Aes(Body):
    """Presidio's format: URL-safe Base64 of a random IV and the value in AES-CBC. It does not detect tampering."""

    key: str = Field(description="16, 24 or 32 bytes in UTF-8.", max_length=32, repr=False)

    @field_validator("key")
    @classmethod
    def _check_length(cls, key: str) -> str:
        if len(key.encode()) not in (16, 24, 32):
            raise ValueError("the key must have 16, 24 or 32 bytes")
        return key

    def _cipher(self, iv: bytes) -> Cipher[modes.CBC]:
        return Cipher(algorithms.AES(self.key.encode()), modes.CBC(iv))


class Encrypt(_Aes):
    type: Literal["encrypt"]

    def apply(self, value: str, entity: str) -> str:
        iv, padder = secrets.token_bytes(16), PKCS7(128).padder()
        padded = padder.update(value.encode("utf-8", "surrogatepass")) + padder.finalize()
        return base64.urlsafe_b64encode(iv + self._cipher(iv).encryptor().update(padded)).decode()


class Decrypt(_Aes):
    type: Literal["decrypt"]

    def apply(self, value: str, entity: str) -> str:
        try:
            data, unpadder = base64.urlsafe_b64decode(value), PKCS7(128).unpadder()
            decryptor = self._cipher(data[:16]).decryptor()
            padded = decryptor.update(data[16:]) + decryptor.finalize()
            return (unpadder.update(padded) + unpadder.finalize()).decode("utf-8", "surrogatepass")
        except ValueError:
            raise InputError("A value cannot be decrypted. Check the key, and its `start` and `end`.") from None


class DeanonymizeKeep(Body):
    type: Literal["deanonymize_keep"]

    def apply(self, value: str, entity: str) -> str:
        return value


class Surrogate(Body):
    """Our addition: the value is replaced as by /v1/anonymize."""

    type: Literal["surrogate"] = "surrogate"


Operator = Annotated[Replace | Redact | Keep | Mask | Hash | Encrypt | Surrogate, Field(discriminator="type")]
ReverseOperator = Annotated[Decrypt | DeanonymizeKeep, Field(discriminator="type")]


def type_names(operators: object) -> list[str]:
    """The `type` of each operator in one of the unions above."""
    return [get_args(member.model_fields["type"].annotation)[0] for member in get_args(get_args(operators)[0])]


def without_conflicts(text: str, results: Iterable[Finding]) -> list[Finding]:
    """Join the results of one entity that overlap or have only spaces between them, and drop those inside another.

    Where two entities overlap in part, both stay, and the later one gets the shared characters.
    """
    joined: list[Finding] = []
    for result in sorted(results, key=lambda r: (r.label, r.start_char)):
        if joined and (last := joined[-1]).label == result.label and result.start_char < last.end_char:
            joined[-1] = replace(
                last, end_char=max(last.end_char, result.end_char), score=max(last.score, result.score)
            )
        else:
            joined.append(result)
    kept: list[Finding] = []
    for result in sorted(joined, key=lambda r: (r.start_char, -r.end_char, -r.score)):
        if kept and result.end_char <= kept[-1].end_char:
            continue
        if kept and kept[-1].label == result.label and set(text[kept[-1].end_char : result.start_char]) == {" "}:
            result = replace(result, start_char=kept.pop().start_char)
        elif kept and result.start_char < kept[-1].end_char:
            kept[-1] = replace(kept[-1], end_char=result.start_char)
        kept.append(result)
    return kept
