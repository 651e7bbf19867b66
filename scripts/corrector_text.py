"""The text that the bundled corrector learns from, and the text that is kept from it."""

import random
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from glyph_hf.hanzi.scripts import SIMPLIFIED, TRADITIONAL, count_exclusive
from glyph_hf.io.text_files import numbered_lines
from glyph_hf.training.corpus.cutting import chunks

# How many times the network reads each file, on average. Press releases, laws and transcripts are
# most of the text and little of what people write. corpus/drcd is a test set's passages.
READINGS = {
    "corpus/tainan-press.txt.gz": 0.12,
    "corpus/president-press.txt.gz": 0.25,
    "corpus/taiwan-md.txt.gz": 1.5,
    "general/archive-tw-transcripts.txt.xz": 0.45,
    "general/voa.txt.xz": 1,
    "general/prc-laws.txt.xz": 0.4,
    "general/cataclysm-dda.txt.xz": 1.5,
    "general/wikipedia-on-this-day.txt.xz": 1,
    "general/wikipedia.txt.xz": 2,
    "general/wikipedia-sentences.txt.xz": 2,
    "general/mdn.txt.xz": 1.5,
    "general/d2l.txt.xz": 1.5,
    "general/javaguide.txt.xz": 1.5,
    "general/kubernetes.txt.xz": 1.5,
    "general/linux-help.txt.xz": 1.5,
    "general/kdconv.txt.xz": 2,
    "general/crosswoz.txt.xz": 2,
    "general/howtocook.txt.xz": 2,
    "general/tatoeba.txt.xz": 3,
    "general/commonvoice-zhtw.txt.xz": 3,
    "general/xpersona.txt.xz": 3,
    "general/oasst.txt.xz": 3,
    "technical/microsoft-docs.txt.xz": 0.8,
    "technical/huawei-open-docs.txt.xz": 2,
    "technical/python-docs.txt.xz": 2.5,
}
_ONE_LINE_KEPT_BACK_IN = 200
_NGRAM_LINES_PER_READING = 3
_BLOCK_SIZE = 1 << 21  # characters
_SENTENCE = re.compile(r"[^。！？]+[。！？]*")


def is_traditional(line: str) -> bool:
    return count_exclusive(TRADITIONAL, line) > 1 and not count_exclusive(SIMPLIFIED, line)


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
    """A second reading adds nothing to n-grams, so they get more of the lines, each only once."""
    draws = random.Random(0)
    lines = []
    for name, readings in READINGS.items():
        for line in training_lines(data / name):
            is_drawn = draws.random() < _NGRAM_LINES_PER_READING * readings
            if is_drawn and name != without:
                lines.append(line)
    return lines


def blocks(lines: list[str]) -> Iterator[str]:
    return chunks((line + "\n" for line in lines), _BLOCK_SIZE)
