"""What the reports share: a self-contained HTML page, and a JSON file.

A report's template lies in ``templates/``, extends ``base.html``, and fills the blocks ``title`` and ``content``
(and ``style``, if it needs more). It is given an `Opening` as ``opening``, and every value is escaped.
The page may load nothing and run no script, so a picture is inline SVG or a ``data:`` address.
With ``quotes=True``, the page warns that it quotes the documents.
"""

import json
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from spacy_pii.formats.output import whole_output
from spacy_pii.metrics.table import percent, score


def render(template: str, *, quotes: bool = False, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(score=score, percent=percent, count="{:,}".format)
    return environment.get_template(template).render(quotes=quotes, **values)


def write_page(path: Path, template: str, *, quotes: bool = False, **values: Any) -> None:
    with whole_output(path) as stream:
        stream.write(render(template, quotes=quotes, **values).encode(errors="replace"))


def write_json(path: Path, report: Any) -> None:
    with whole_output(path) as stream:
        text = json.dumps(report, indent=1, ensure_ascii=False, allow_nan=False)
        stream.write(f"{text}\n".encode(errors="backslashreplace"))
