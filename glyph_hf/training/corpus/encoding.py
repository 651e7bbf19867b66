"""Encodes a corpus once into a cached stream of word ids."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from glyph_hf.io.language_check import UnusableTextError, not_chinese
from glyph_hf.io.sources import Source, report_skipped
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.models.storage import read_json
from glyph_hf.support.files import cache_dir, cached
from glyph_hf.support.progress import logger

from .building import (
    COUNTS_FILE,
    FACTS_FILE,
    IDS_AT_ONCE,
    IDS_FILE,
    PRIVATE_USES_FILE,
    WORDS_FILE,
    build_corpus,
)
from .word_rules import WordRules

_CACHE_VERSION = 4  # raised when the same text would give another folder
_JIEBA_TOTAL = 60_000_000  # the sum of the counts in jieba's dictionary
_MOST_SCALING = 10  # a few uses in a short text do not make a word common everywhere


@dataclass
class Corpus:
    """Ids count from the commonest word. Those past `words` are too rare, and are skipped."""

    name: str
    ids: np.ndarray
    words: list[str]
    counts: np.ndarray
    digest: str  # of the words and their order, whatever files held them
    folder: Path
    both_scripts: bool
    new_words: dict[str, int]  # with their counts, the best first
    private_uses: np.ndarray  # rows of a word's id, and how often it is part of an identifier

    @property
    def size(self) -> int:
        return int(self.counts.sum())

    def private_words(self, min_count: int) -> set[str]:
        """The words that would be too rare without their uses in identifiers."""
        is_kept = self.private_uses[:, 0] < len(self.words)
        ids, uses = self.private_uses[is_kept].T
        rare_ids = ids[self.counts[ids] - uses < min_count]
        rare_words = (self.words[word_id] for word_id in rare_ids.tolist())
        return {word for word in rare_words if len(word) > 1}

    def blocks(self, size: int = IDS_AT_ONCE) -> Iterator[np.ndarray]:
        return (self.ids[start : start + size] for start in range(0, len(self.ids), size))


def encode_corpus(
    source: Source,
    segmenter: Segmenter,
    min_count: int,
    threads: int,
    rules: WordRules | None = None,
) -> Corpus:
    """From the cache, which is filled first if it lacks this text under these rules."""
    rules = rules or WordRules()
    folder = cache_dir("corpora") / _cache_key(source, segmenter, rules)
    cached(folder, partial(build_corpus, source, segmenter, rules, threads))
    try:
        return open_corpus(folder, source, min_count, rules)
    except UnusableTextError:
        raise
    except (OSError, ValueError, KeyError, EOFError) as error:
        raise GlyphError(f"the cached corpus {folder} is damaged ({error}); delete it") from None


def _cache_key(source: Source, segmenter: Segmenter, rules: WordRules) -> str:
    settings = [_CACHE_VERSION, source.fingerprint(), vars(segmenter.rules), vars(rules)]
    key = hashlib.sha256(json.dumps(settings, default=lambda function: function.__name__).encode())
    if segmenter.counts:
        key.update(json.dumps(segmenter.counts()).encode())
    if segmenter.crf:
        for _, tensor in sorted(segmenter.crf.tensors.items()):
            key.update(tensor.tobytes())
    return key.hexdigest()[:32]


def open_corpus(folder: Path, source: Source, min_count: int, rules: WordRules) -> Corpus:
    """The corpus that `encode_corpus` wrote in `folder`. The text of `source` is not read."""
    facts = read_json(folder / FACTS_FILE)
    all_counts = np.load(folder / COUNTS_FILE, mmap_mode="r")
    kept = int(np.count_nonzero(all_counts >= min_count))
    _report(facts, source)
    if not len(all_counts):
        raise UnusableTextError(f"{source.name} holds no words; check `encoding`")
    if not facts["chinese"] and not source.any_text:
        raise not_chinese(source.name, facts["sample"])
    if not kept:
        raise UnusableTextError(
            f"no word of {source.name} occurs {min_count} times (the most is {all_counts[0]}); "
            "lower `min_count` or add text"
        )

    ids = np.asarray(np.memmap(folder / IDS_FILE, np.int32, "r"))
    with (folder / WORDS_FILE).open(encoding="utf-8", newline="\n") as file:
        words = [line[:-1] for line in islice(file, kept)]
    counts = np.array(all_counts[:kept], np.int64)
    if len(ids) != facts["length"] or len(words) != kept or np.any(np.diff(counts) > 0):
        raise ValueError("its files do not match")
    return Corpus(
        name=source.name,
        ids=ids,
        words=words,
        counts=counts,
        digest=facts["digest"],
        folder=folder,
        both_scripts=rules.merge_scripts,
        new_words=facts["new_words"],
        private_uses=np.load(folder / PRIVATE_USES_FILE),
    )


def _report(facts: Mapping[str, Any], source: Source) -> None:
    """Warn of what was noticed when the text was read, which may have been in an earlier run."""
    if not source.reported:
        report_skipped(facts["skipped"])
        source.reported = True
    if facts["uncut"]:
        logger.warning(
            "%s does not look cut into words; leave out `segmenter='whitespace'` to have it cut",
            source.name,
        )


def dictionary_counts(corpus: Corpus) -> dict[str, int]:
    """The new words' counts for the segmenter, scaled up to compete with those of jieba's own."""
    scale = min(_JIEBA_TOTAL / corpus.size, _MOST_SCALING)
    return {word: round(count * scale) for word, count in corpus.new_words.items()}
