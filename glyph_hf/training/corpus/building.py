"""Writing a corpus's folder in the cache.

The stream of ids is written once and rewritten twice, since it may not fit in memory. First a word
is numbered as it is met. Then spellings are merged and new words joined. Last, fragments give way
to the words that they hold, and ids become ranks.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from glyph_hf.io.language_check import looks_chinese
from glyph_hf.io.sources import Source
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.models.storage import write_json
from glyph_hf.support.progress import Progress

from .cutting import cut_texts
from .discovery import NewWord, find_new_words, known_words, sample_of
from .fragments import find_fragments
from .joining import Joiner
from .numbering import BREAK, GAP, WordIds
from .word_rules import MergedWords, WordRules, merge_words

IDS_FILE = "ids.bin"  # int32, with `BREAK` between paragraphs
WORDS_FILE = "words.txt"  # the commonest first
COUNTS_FILE = "counts.npy"
PRIVATE_USES_FILE = "private.npy"
FACTS_FILE = "corpus.json"
IDS_AT_ONCE = 1 << 22
_MOST_WORD_TYPES = 100_000_000
_SAMPLE_LENGTH = 200  # characters that are kept to show in an error
# In text that is said to be cut: a word too long to be one, or one with punctuation inside.
_UNCUT = re.compile(f"[{HAN}]{{8}}|[{HAN}][,。][{HAN}]")
_MOST_UNCUT_SHARE = 0.2


class _Tokens(NamedTuple):
    words: list[str]  # as first met
    counts: np.ndarray
    private_uses: Counter[int]  # by id, how often a word is part of an identifier
    sample: str  # of the text


class _Ranked(NamedTuple):
    ranks: np.ndarray  # by the id before ranking
    length: int  # of the stream
    digest: str


def build_corpus(
    source: Source, segmenter: Segmenter, rules: WordRules, threads: int, folder: Path
) -> None:
    folder.mkdir()
    stream = folder / IDS_FILE
    tokens = _write_tokens(source, segmenter, threads, stream)
    merged = merge_words(
        tokens.words, tokens.counts, rules, merge_cases=segmenter.rules.open_vocabulary
    )
    new_words = _discover(stream, merged, segmenter, rules)
    joiner = Joiner(new_words, merged.words)
    counts = _merge_and_join(stream, merged.new_ids, joiner)
    stand_ins = _stand_ins(joiner, counts, segmenter, rules)
    ranked = _rank(folder, joiner.words, counts, stand_ins)

    private = _private_uses(tokens.private_uses, merged.new_ids, new_words, joiner, counts)
    private_rows = list(_renumbered(private, ranked.ranks).items())
    np.save(folder / PRIVATE_USES_FILE, np.array(private_rows, np.int64).reshape(-1, 2))
    new_counts = {new.word: int(counts[joiner.new_ids[new.word]]) for new in new_words}
    facts = {
        "skipped": source.skipped,
        "sample": tokens.sample.encode(errors="replace").decode(),
        "chinese": looks_chinese(tokens.words, tokens.counts),
        "uncut": segmenter.rules.segmenter == "whitespace" and _looks_uncut(tokens),
        "length": ranked.length,
        "digest": ranked.digest,
        "new_words": {
            word: count for word, count in new_counts.items() if count >= rules.discover_from
        },
    }
    write_json(folder / FACTS_FILE, facts)


def _write_tokens(source: Source, segmenter: Segmenter, threads: int, stream: Path) -> _Tokens:
    word_ids = WordIds(segmenter)
    counts = np.zeros(1024, np.int64)
    private_uses = Counter[int]()
    texts = source.texts()
    first_text = next(texts, "")
    with stream.open("wb") as file, Progress("reading", None, "words") as progress:
        for chunk in cut_texts(chain([first_text], texts), segmenter, threads):
            ids = word_ids.of(chunk.text, chunk.tokens, chunk.keys)
            word_count = len(word_ids.words)
            if word_count > _MOST_WORD_TYPES:
                raise GlyphError(f"over {_MOST_WORD_TYPES:,} different words; is the text cut?")
            if word_count > len(counts):
                counts = np.pad(counts, (0, word_count))
            words = ids[ids >= 0]
            np.add.at(counts, words, 1)
            private_uses.update(ids[chunk.private].tolist())
            file.write(ids.data)
            progress.advance(len(words))
    return _Tokens(
        words=word_ids.words,
        counts=counts[: len(word_ids.words)],
        private_uses=private_uses,
        sample=first_text[:_SAMPLE_LENGTH],
    )


def _looks_uncut(tokens: _Tokens) -> bool:
    is_uncut = [len(word) > 2 and bool(_UNCUT.search(word)) for word in tokens.words]
    return bool(tokens.counts[is_uncut].sum() > _MOST_UNCUT_SHARE * tokens.counts.sum())


def _discover(
    stream: Path, merged: MergedWords, segmenter: Segmenter, rules: WordRules
) -> list[NewWord]:
    if not rules.discover_from or not merged.words:
        return []
    new_words = find_new_words(
        ids=merged.new_ids[sample_of(stream)],
        words=merged.words,
        is_known=known_words(segmenter.rules.user_words),
        min_count=rules.discover_from,
    )
    return [new for new in new_words if new.sure or rules.doubtful]


def _merge_and_join(stream: Path, merged_ids: np.ndarray, joiner: Joiner) -> np.ndarray:
    """Also drops the gaps, and any break that follows another. Returns each word's count."""
    counts = np.zeros(len(joiner.words), np.int64)
    ends_with_word = False  # of what has been written so far

    def rewritten(block: np.ndarray) -> np.ndarray:
        nonlocal ends_with_word
        ids = joiner.join(merged_ids[block])
        ids = ids[ids != GAP]
        if not len(ids):
            return ids
        is_word = ids != BREAK
        counts[:] += np.bincount(ids[is_word], minlength=len(counts))
        follows_word = np.append(ends_with_word, is_word[:-1])
        ends_with_word = bool(is_word[-1])
        return ids[is_word | follows_word]

    _rewrite(stream, rewritten)
    return counts


def _stand_ins(
    joiner: Joiner, counts: np.ndarray, segmenter: Segmenter, rules: WordRules
) -> dict[int, int | None]:
    """For each fragment's id, that of the word to put in its place, if there is one."""
    if not rules.drop_fragments:
        return {}
    is_character = np.fromiter(map(len, joiner.words), np.intp) == 1
    frequent = np.flatnonzero(is_character | (counts >= rules.discover_from)).tolist()
    ids = {joiner.words[word_id]: word_id for word_id in frequent}
    fragments = find_fragments(
        counts=dict(zip(ids, counts[frequent].tolist(), strict=True)),
        is_known=known_words([*segmenter.rules.user_words, *rules.known]),
        new_words=joiner.new_ids,
    )
    return {ids[fragment]: ids.get(word) for fragment, word in fragments.items()}


def _rank(
    folder: Path, words: Sequence[str], counts: np.ndarray, stand_ins: Mapping[int, int | None]
) -> _Ranked:
    """Number the stream's words from the commonest, and write them and their counts so.

    A fragment's count goes to its stand-in. One that has none is skipped, as a rare word is.
    """
    replaced = np.arange(len(words))
    counts = counts.copy()
    for fragment, stand_in in stand_ins.items():
        if stand_in is not None:
            replaced[fragment] = stand_in
            counts[stand_in] += counts[fragment]
        counts[fragment] = 0
    order = np.argsort(-counts, kind="stable")
    listing = "".join(words[word_id] + "\n" for word_id in order.tolist()).encode()
    (folder / WORDS_FILE).write_bytes(listing)
    np.save(folder / COUNTS_FILE, counts[order])
    ranks = np.append(np.argsort(order)[replaced], BREAK).astype(np.int32)  # `BREAK` is its end
    digest = hashlib.sha256(listing)

    def rewritten(block: np.ndarray) -> np.ndarray:
        ids = ranks[block]
        digest.update(ids.data)
        return ids

    length = _rewrite(folder / IDS_FILE, rewritten)
    return _Ranked(ranks, length, digest.hexdigest())


def _rewrite(stream: Path, change: Callable[[np.ndarray], np.ndarray]) -> int:
    """In place, a block at a time. `change` may only shorten a block. Returns the new length."""
    length = 0
    with stream.open("rb") as reading, stream.open("r+b") as writing:
        while block := reading.read(IDS_AT_ONCE * np.int32().itemsize):
            ids = change(np.frombuffer(block, np.int32))
            writing.write(ids.tobytes())
            length += len(ids)
        writing.truncate()
    return length


def _private_uses(
    by_first_id: Counter[int],
    merged_ids: np.ndarray,
    new_words: Sequence[NewWord],
    joiner: Joiner,
    counts: np.ndarray,
) -> Counter[int]:
    """Each id's uses in identifiers, once spellings are merged and words are joined."""
    uses = _renumbered(by_first_id, merged_ids)

    def is_private(run: tuple[int, ...]) -> bool:
        return len(run) > 1 and all(uses[part] for part in run)

    for new in new_words:  # the digits of a number in Han characters may have been joined
        if any(map(is_private, new.runs)):
            new_id = joiner.new_ids[new.word]
            uses[new_id] = int(counts[new_id])
    return uses


def _renumbered(uses: Counter[int], new_ids: np.ndarray) -> Counter[int]:
    """Words that get the same id have their uses added."""
    added = Counter[int]()
    for word_id, count in uses.items():
        if word_id >= 0:
            added[int(new_ids[word_id])] += count
    return added
