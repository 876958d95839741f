"""Files that a health record carries in Base64."""

import base64
import re
from email.message import Message

_READABLE = ("text/plain", "text/markdown", "text/html", "text/csv")
#: A binary file, another format under the name of text, or a file inside the text.
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1a]|\A\s*(?:%PDF|%!|\{\\rtf|<\?xml)|;base64,|(?<![\w+/])[A-Za-z\d+/]{400}")


def read_attachment(data: str, content_type: str) -> tuple[str, str] | None:
    """Return an attachment's text and its encoding, or None if it cannot be examined.

    >>> read_attachment("Wm/r", "text/plain; charset=latin-1"), read_attachment("JVBERi0=", "text/plain")
    (('Zoë', 'latin-1'), None)
    """
    header = Message()
    header["Content-Type"] = " ".join(content_type.split()) or "text/plain"
    encoding = header.get_content_charset("utf-8")
    try:
        text = base64.b64decode("".join(data.split()), validate=True).decode(encoding)
    except (ValueError, LookupError):
        return None
    return (text, encoding) if header.get_content_type() in _READABLE and not _NOT_TEXT.search(text) else None


def write_attachment(text: str, encoding: str) -> str:
    return base64.b64encode(text.encode(encoding, "replace")).decode()
