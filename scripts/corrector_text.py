"""The text that the bundled corrector learns from, and the text that is kept from it."""

import random
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from glyph_hf.io.text_files import numbered_lines
from glyph_hf.training.corpus.cutting import chunks

# How many times the network reads each file, on average. Press releases, laws and transcripts are
# most of the text and little of what people write. corpus/drcd is a test set's passages.
READINGS = {
    "corpus/tainan-press.txt.gz": 0.12,
    "corpus/president-press.txt.gz": 0.25,
    "corpus/taiwan-md.txt.gz": 1.5,
    "general/archive-tw-transcripts.txt.xz": 0.45,
    "general/voa.txt.xz": 0.7,
    "general/prc-laws.txt.xz": 0.4,
    "general/cataclysm-dda.txt.xz": 1.5,
    "general/wikipedia-on-this-day.txt.xz": 1,
    **{f"general/{name}.txt.xz": 2 for name in ("wikipedia", "wikipedia-sentences")},
    **{
        f"general/{name}.txt.xz": 0.5
        for name in ("mdn", "d2l", "javaguide", "kubernetes", "linux-help")
    },
    **{f"general/{name}.txt.xz": 2 for name in ("kdconv", "crosswoz", "howtocook")},
    **{
        f"general/{name}.txt.xz": 3 for name in ("tatoeba", "commonvoice-zhtw", "xpersona", "oasst")
    },
}
_ONE_LINE_KEPT_BACK_IN = 200
_SENTENCE = re.compile(r"[^。！？]+[。！？]*")


def is_kept_back(line: str) -> bool:
    return zlib.crc32(line.encode()) % _ONE_LINE_KEPT_BACK_IN == 0


def training_lines(path: Path) -> Iterator[str]:
    """A file's lines, with each sentence only once: press releases repeat theirs."""
    seen = set[str]()
    for _, line in numbered_lines(path):
        if not is_kept_back(line):
            fresh = [sentence for sentence in _SENTENCE.findall(line) if sentence not in seen]
            seen.update(fresh)
            if fresh:
                yield "".join(fresh)


def ngram_lines(data: Path, without: str = "") -> list[str]:
    """N-grams gain nothing from a second reading, so they get each line once, and more lines."""
    draws = random.Random(0)
    return [
        line
        for name, readings in READINGS.items()
        for line in training_lines(data / name)
        if draws.random() < 3 * readings and name != without
    ]


def blocks(lines: list[str]) -> Iterator[str]:
    return chunks((line + "\n" for line in lines), 1 << 21)
