"""What was found in the texts of recent requests, kept so that only the texts themselves can unlock it."""

import hmac
import marshal
import secrets
import threading
from typing import Any

from cachetools import LRUCache
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

MAX_BYTES = 16 * 2**20
_OVERHEAD = 300  # of one item, in bytes
_NONCE = 12


class Cache:
    """Each item is encrypted under a digest of the text that it is about, and that digest is not kept."""

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self._items: LRUCache[bytes, bytes] = LRUCache(max_bytes, lambda item: len(item) + _OVERHEAD)
        self._secret, self._lock = secrets.token_bytes(32), threading.Lock()

    def digest(self, earlier: bytes, text: str) -> bytes:
        """Return 64 bytes that stand for a text after an `earlier` digest: a name and a key."""
        return hmac.digest(self._secret, earlier + text.encode(errors="surrogatepass"), "sha512")

    def get(self, digest: bytes) -> Any:
        with self._lock:
            item = self._items.get(digest[:32])
        return item and marshal.loads(AESGCM(digest[32:]).decrypt(item[:_NONCE], item[_NONCE:], None))

    def put(self, digest: bytes, value: Any) -> None:
        """`value` is plain data. It never leaves the process, and marshal reads it faster than json does."""
        nonce = secrets.token_bytes(_NONCE)
        item = nonce + AESGCM(digest[32:]).encrypt(nonce, marshal.dumps(value), None)
        if len(item) + _OVERHEAD <= self._items.maxsize:
            with self._lock:
                self._items[digest[:32]] = item
