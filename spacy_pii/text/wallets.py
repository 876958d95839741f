"""The forms of a cryptocurrency's address."""

from typing import NamedTuple

_BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
_BECH32 = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"


class Form(NamedTuple):
    """An address is a `prefix`, which is a pattern, and then `sizes` characters of an `alphabet`."""

    prefix: str
    alphabet: str
    sizes: str

    @property
    def pattern(self) -> str:
        return f"({self.prefix})[{self.alphabet}]{{{self.sizes}}}"


FORMS = (
    Form("0x", "0123456789abcdefABCDEF", "40"),  # Ethereum
    Form("(?:bc|tb|ltc|addr|cosmos|bnb)1[qp]?|bitcoincash:[qp]", _BECH32, "37,100"),
    Form("[13LMDTr]", _BASE58, "25,33"),  # Bitcoin, Litecoin, Dogecoin, Tron, Ripple
    Form("[48]", _BASE58, "94"),  # Monero
    Form("", _BASE58, "43,44"),  # Solana
)
