"""Encodes a corpus once into a cached stream of word ids."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from glyph_hf.hanzi.scripts import written_in
from glyph_hf.hanzi.spellings import Conversion, merged_spellings, usual_script
from glyph_hf.io.language_check import UnusableTextError, looks_chinese, not_chinese
from glyph_hf.io.sources import Source, report_skipped
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.models.storage import read_json, write_json
from glyph_hf.support.files import cache_dir, cached
from glyph_hf.support.progress import Progress, logger

from .cutting import BREAK, GAP, WordIds, cut_texts
from .discovery import Joiner, NewWord, find_new_words, known_words, sample_of

MAX_WORD_TYPES = 100_000_000
_CACHE_VERSION = 4
_JIEBA_TOTAL = 60_000_000
_MOST_SCALING = 10  # a few uses in a short text do not make a word common everywhere
_REWRITE_BLOCK = 1 << 22
_UNCUT = re.compile(f"[{HAN}]{{8}}|[{HAN}][,。][{HAN}]")


@dataclass(frozen=True)
class WordRules:
    """How the segmenter's words are merged and joined into the rows of the vocabulary."""

    merge_scripts: bool = False
    discover_from: int = 0  # new words seen this often are joined; 0 finds none
    doubtful: bool = False  # also join new words that are likely but not sure
    known: Sequence[str] = ()  # an earlier model's words, whose spellings are kept
    conversion: Conversion = written_in  # between the scripts, when they are merged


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
        ids, uses = self.private_uses[self.private_uses[:, 0] < len(self.words)].T
        rare = ids[self.counts[ids] - uses < min_count]
        return {self.words[id] for id in rare.tolist() if len(self.words[id]) > 1}

    def blocks(self, size: int = _REWRITE_BLOCK) -> Iterator[np.ndarray]:
        return (self.ids[start : start + size] for start in range(0, len(self.ids), size))


def encode_corpus(
    source: Source,
    segmenter: Segmenter,
    min_count: int,
    threads: int,
    rules: WordRules | None = None,
) -> Corpus:
    rules = rules or WordRules()
    inputs = [_CACHE_VERSION, source.fingerprint(), vars(segmenter.rules), vars(rules)]
    key = hashlib.sha256(json.dumps(inputs, default=lambda function: function.__name__).encode())
    if segmenter.counts:
        key.update(json.dumps(segmenter.counts()).encode())
    for _, tensor in sorted(segmenter.crf.tensors.items()) if segmenter.crf else ():
        key.update(tensor.tobytes())
    folder = cache_dir("corpora") / key.hexdigest()[:32]
    cached(folder, partial(_build, source, segmenter, rules, threads))
    try:
        return open_corpus(folder, source, min_count, rules)
    except UnusableTextError:
        raise
    except (OSError, ValueError, KeyError, EOFError) as error:
        raise GlyphError(f"the cached corpus {folder} is damaged ({error}); delete it") from None


def open_corpus(folder: Path, source: Source, min_count: int, rules: WordRules) -> Corpus:
    """The corpus that `encode_corpus` wrote in `folder`. The text of `source` is not read."""
    facts, name = read_json(folder / "corpus.json"), source.name
    counts = np.load(folder / "counts.npy", mmap_mode="r")
    kept = int(np.count_nonzero(counts >= min_count))
    report_skipped({} if source.reported else facts["skipped"])
    source.reported = True
    if facts["uncut"]:
        logger.warning(
            "%s does not look cut into words; leave out `segmenter='whitespace'` to have it cut",
            name,
        )
    if not len(counts):
        raise UnusableTextError(f"{name} holds no words; check `encoding`")
    if not facts["chinese"] and not source.any_text:
        raise not_chinese(name, facts["sample"])
    if not kept:
        raise UnusableTextError(
            f"no word of {name} occurs {min_count} times (the most is {counts[0]}); "
            "lower `min_count` or add text"
        )
    ids = np.asarray(np.memmap(folder / "ids.bin", np.int32, "r"))
    with (folder / "words.txt").open(encoding="utf-8", newline="\n") as file:
        words = [line[:-1] for line in islice(file, kept)]
    if len(ids) != facts["length"] or len(words) != kept or np.any(np.diff(counts[:kept]) > 0):
        raise ValueError("its files do not match")
    counts = np.array(counts[:kept], np.int64)
    return Corpus(
        name,
        ids,
        words,
        counts,
        digest=facts["digest"],
        folder=folder,
        both_scripts=rules.merge_scripts,
        new_words=facts["new_words"],
        private_uses=np.load(folder / "private.npy"),
    )


class _Tokens(NamedTuple):
    words: list[str]  # as first met
    counts: np.ndarray
    private_uses: Counter[int]  # by id
    sample: str  # of the text


def _write_tokens(source: Source, segmenter: Segmenter, threads: int, path: Path) -> _Tokens:
    word_ids, private_uses = WordIds(segmenter), Counter[int]()
    words, counts, texts = word_ids.words, np.zeros(1024, np.int64), source.texts()
    first = next(texts, "")
    with path.open("wb") as stream, Progress("reading", None, "words") as progress:
        for cut, private in cut_texts(chain([first], texts), segmenter, threads):
            ids = word_ids.of(cut)
            if len(words) > MAX_WORD_TYPES:
                raise GlyphError(f"over {MAX_WORD_TYPES:,} different words; is the text cut?")
            if len(words) > len(counts):
                counts = np.pad(counts, (0, len(words)))
            found = np.bincount(cut.numbers)[ids >= 0]
            counts[ids[ids >= 0]] += found
            private_uses.update(ids[private].tolist())
            stream.write(ids[cut.numbers].tobytes())
            progress.advance(int(found.sum()))
    return _Tokens(words, counts[: len(words)], private_uses, first[:200])


def _rewrite(path: Path, change: Callable[[np.ndarray], np.ndarray]) -> int:
    """In place, a block at a time. `change` may only shorten a block. Returns the new length."""
    length = 0
    with path.open("rb") as reading, path.open("r+b") as writing:
        while block := reading.read(4 * _REWRITE_BLOCK):
            ids = change(np.frombuffer(block, np.int32))
            writing.write(ids.tobytes())
            length += len(ids)
        writing.truncate()
    return length


def _merged(
    words: list[str], counts: np.ndarray, segmenter: Segmenter, rules: WordRules
) -> tuple[list[str], np.ndarray]:
    """The words that are left, and each old id's new one, with `GAP` and `BREAK` at the end."""
    order = np.argsort(-counts, kind="stable")
    ranked = names = [words[i] for i in order.tolist()]
    if rules.merge_scripts:
        usage = (rules.known, repeat(1)) if rules.known else (ranked, map(int, counts[order]))
        names = merged_spellings(ranked, usual_script(*usage), rules.known, rules.conversion)
    elif segmenter.rules.open_vocabulary:
        cases = {word.casefold(): word for word in reversed([*rules.known, *ranked])}
        names = [cases[word.casefold()] for word in ranked]
    index: dict[str, int] = {}
    numbers = [index.setdefault(names[rank], len(index)) for rank in np.argsort(order).tolist()]
    return list(index), np.array([*numbers, GAP, BREAK], np.int32)


def _build(
    source: Source, segmenter: Segmenter, rules: WordRules, threads: int, folder: Path
) -> None:
    folder.mkdir()
    path = folder / "ids.bin"
    words, counts, private_uses, sample = _write_tokens(source, segmenter, threads, path)
    uncut = 0
    if segmenter.rules.segmenter == "whitespace":
        uncut = counts[[len(word) > 2 and bool(_UNCUT.search(word)) for word in words]].sum()
    facts: dict[str, Any] = {
        "skipped": source.skipped,
        "sample": sample.encode(errors="replace").decode(),
        "chinese": looks_chinese(words, counts),
        "uncut": bool(uncut > 0.2 * counts.sum()),
    }
    words, numbers = _merged(words, counts, segmenter, rules)
    found: list[NewWord] = []
    if rules.discover_from and words:
        known = known_words(segmenter.rules.user_words)
        found = find_new_words(numbers[sample_of(path)], words, known, rules.discover_from)
        found = [new for new in found if new.sure or rules.doubtful]
    joiner = Joiner(found, words)
    counts, previous = np.zeros(len(words), np.int64), BREAK

    def compact(block: np.ndarray) -> np.ndarray:
        nonlocal previous
        ids = joiner.join(numbers[block])
        ids = ids[ids != GAP]
        real = ids != BREAK
        counts[:] += np.bincount(ids[real], minlength=len(counts))
        ids = ids[real | np.append(previous != BREAK, real[:-1])[: len(ids)]]
        previous = ids[-1] if len(ids) else previous
        return ids

    _rewrite(path, compact)
    order = np.argsort(-counts, kind="stable")
    words_file = "".join(words[i] + "\n" for i in order.tolist()).encode()
    digest, ranks = hashlib.sha256(words_file), np.append(np.argsort(order), BREAK).astype(np.int32)

    def rank(block: np.ndarray) -> np.ndarray:
        digest.update((ranked := ranks[block]).data)
        return ranked

    facts |= {"length": _rewrite(path, rank), "digest": digest.hexdigest()}
    totals = {new.word: int(counts[joiner.ids[new.word]]) for new in found}
    facts["new_words"] = {word: n for word, n in totals.items() if n >= rules.discover_from}
    (folder / "words.txt").write_bytes(words_file)
    np.save(folder / "counts.npy", counts[order])
    private = _private_uses(private_uses, numbers, found, joiner.ids, counts)
    np.save(folder / "private.npy", np.column_stack([ranks[private[:, 0]], private[:, 1]]))
    write_json(folder / "corpus.json", facts)


def _private_uses(
    by_first_id: Counter[int],
    numbers: np.ndarray,
    found: Sequence[NewWord],
    new_ids: Mapping[str, int],
    counts: np.ndarray,
) -> np.ndarray:
    """Rows of an id and its uses, once spellings are merged and new words are joined."""
    uses = Counter[int]()
    for id, count in by_first_id.items():
        if id >= 0:
            uses[int(numbers[id])] += count
    for new in found:  # the digits of a number in Han characters may have been joined
        if any(len(cut) > 1 and all(uses[id] for id in cut) for cut in new.cuts):
            uses[new_ids[new.word]] = int(counts[new_ids[new.word]])
    return np.array(list(uses.items()), np.int64).reshape(-1, 2)


def dictionary_counts(corpus: Corpus) -> dict[str, int]:
    """The new words' counts for the segmenter, scaled up to compete with those of jieba's own."""
    scale = min(_JIEBA_TOTAL / corpus.size, _MOST_SCALING)
    return {word: round(count * scale) for word, count in corpus.new_words.items()}
