"""Write the README's scores and speed from comparison.json. It measures nothing."""

import json
from pathlib import Path
from typing import Any

from doc_tables import markdown, publish

from spacy_pii.metrics.table import score

README = Path(__file__).parent.parent / "README.md"
#: The sets that the README shows. A † marks those whose `train` part the model saw.
ROWS = {
    "asq_phi": "English clinical queries (`asq_phi`)",
    "tab": "English court cases (`tab` †)",
    "uner_ewt": "English e-mail, blogs and reviews (`uner_ewt` †)",
    "grascco": "German discharge letters (`grascco`)",
    "meddocan": "Spanish clinical cases (`meddocan` †)",
    "eds_pseudo": "French clinical snippets (`eds_pseudo` †)",
    "multiconer_nl": "Dutch Wikipedia in lower case (`multiconer_nl` †)",
    "swedish_ner": "Swedish news (`swedish_ner` †)",
}


def rate(measured: Any, step: str) -> float:
    """Return a system's words per CPU-second, over all sets of one language."""
    sets = measured["sets"].values()
    return sum(one["words"] for one in sets) / sum(one["seconds"][step] for one in sets)


def figures(results: Any) -> str:
    mcc = {
        name: [score(systems[system]["sets"][name]["scores"]["mcc"]) for system in ("ours", "presidio")]
        for systems in results.values()
        for name in systems["ours"]["sets"]
    }
    table = markdown(["Text", "spacy_pii", "Presidio"], ([title, *mcc[name]] for name, title in ROWS.items()))
    ratios = {lang: rate(both["ours"], "all") / rate(both["presidio"], "all") for lang, both in results.items()}
    english, english_ratio = results["en"]["ours"], ratios.pop("en")
    return (
        f"{table}\n\nIn English it detects and replaces about {round(rate(english, 'all'), -2):,.0f} words per "
        f"CPU-second, in {english['peak_mb']:,.0f} MB of memory. That is {english_ratio:.1f} times as fast as\n"
        "Presidio, which only detects. In the other languages it is "
        f"{min(ratios.values()):.1f} to {max(ratios.values()):.1f} times as fast."
    )


if __name__ == "__main__":
    publish("figures", figures(json.loads(Path(__file__).with_name("comparison.json").read_bytes())["results"]), README)
