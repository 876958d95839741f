"""Peak memory and CPU time of `spacy-pii cluster` on a set of 50,000 spans or more.

    python benchmarks/cluster.py [OPTION...]

The set is the corpus, repeated. The options go to the command; without any, it uses en_core_web_md's vectors.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from spacy_pii.distill.markup import read_corpus
from spacy_pii.gold.labelled import write_jsonl

SPANS = 50_000


def main() -> None:
    corpus = read_corpus(Path(__file__).parent.parent / "corpus")
    spans = sum(len(passage.spans) for passage in corpus)
    copies = -(-SPANS // spans)
    options = sys.argv[1:] or ["--embedding", "spacy:en_core_web_md"]
    with tempfile.TemporaryDirectory() as folder:
        gold, page = Path(folder, "gold.jsonl"), Path(folder, "page.html")
        write_jsonl(gold, corpus * copies)
        command = [sys.executable, "-m", "spacy_pii", "cluster", str(gold), "--html", str(page), *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{spans * copies:,} spans: {peak / 1e9:.1f} GB at the peak, {used.ru_utime + used.ru_stime:.0f} CPU-seconds")


if __name__ == "__main__":
    main()
