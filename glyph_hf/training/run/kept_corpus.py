"""A run's word ids and text rules, kept in a private folder beside its checkpoint.

A resumed run takes them from there and cuts nothing again, so a release may change how text is cut
without stranding unfinished runs. The folder is not needed: without it, the text is read again.
"""

import hashlib
import json
import os
import shutil
import stat
from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import save_file

from glyph_hf.io.sources import Source
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.segmentation import Segmenter, TextRules
from glyph_hf.models.storage import map_tensors, read_json
from glyph_hf.support.progress import logger
from glyph_hf.support.writing import remove_drafts, writing
from glyph_hf.training.corpus.encoding import Corpus, WordRules, open_corpus
from glyph_hf.training.corpus.numbering import CutTexts

# These two lie beside the files of the encoded corpus.
_NOTES_FILE = "kept.json"
_OTHER_TEXTS_FILE = "other-texts.safetensors"


class CutCorpus(NamedTuple):
    corpus: Corpus
    rules: TextRules  # with the new words that were found in the corpus


def _folder_beside(checkpoint_path: Path) -> Path:
    """Hidden, so that it is never read as text, and with a name that nobody else would choose."""
    return checkpoint_path.with_name(f".{checkpoint_path.name}.glyph-hf-corpus")


def remove_kept_corpus(checkpoint_path: Path) -> None:
    folder = _folder_beside(checkpoint_path)
    remove_drafts(folder)
    shutil.rmtree(folder, ignore_errors=True)


class KeptCorpus:
    """Remembers what a job cuts, and gives it back when the run is resumed."""

    def __init__(self, checkpoint_path: Path, expected_digest: str | None) -> None:
        """`expected_digest` is that of the corpus which the checkpoint says is kept, if any."""
        self._checkpoint_path = checkpoint_path
        self._folder = _folder_beside(checkpoint_path)
        self._expected_digest = expected_digest
        self._origin = ""
        self._cut_corpus: CutCorpus | None = None
        self._other_texts: dict[str, CutTexts] = {}  # by the digest of the texts
        self._needs_writing = True

    @property
    def digest(self) -> str | None:
        """That of the run's corpus. A job that reads none has None."""
        return self._cut_corpus.corpus.digest if self._cut_corpus else None

    def read(
        self, source: Source, segmenter: Segmenter, min_count: int, cut: Callable[[], CutCorpus]
    ) -> CutCorpus:
        """The kept corpus if it came from this source and dictionary, or else what `cut` gives."""
        source.fingerprint = cache(source.fingerprint)  # it reads every file, and `cut` asks again
        self._origin = _origin(source, segmenter)
        self._cut_corpus = self._reopened(source, min_count) or cut()
        return self._cut_corpus

    def other_texts(self, texts: list[str], cut: Callable[[list[str]], CutTexts]) -> CutTexts:
        """The texts as they were kept with the corpus, or else as `cut` gives them."""
        key = hashlib.sha256(json.dumps(texts).encode()).hexdigest()
        if key not in self._other_texts:
            self._other_texts[key] = cut(texts)
        return self._other_texts[key]

    def keep(self) -> None:
        """Write the folder, once in a run. It replaces that of any run that was overwritten."""
        if not self._needs_writing:
            return
        self._needs_writing = False
        remove_kept_corpus(self._checkpoint_path)
        if self._cut_corpus is None:
            return
        try:
            with writing(self._folder, "resuming will read the text again") as draft:
                self._write(self._cut_corpus, draft)
        except GlyphError as error:  # a full disk or a cleared cache must not end the run
            logger.warning("%s", error)

    def _write(self, cut_corpus: CutCorpus, folder: Path) -> None:
        folder.mkdir(stat.S_IRWXU)  # the ids are the user's text, word for word
        for path in cut_corpus.corpus.folder.iterdir():
            if path.is_file():
                _link_or_copy(path, folder / path.name)
        arrays = {}
        for key, texts in self._other_texts.items():
            arrays[f"{key}/numbers"] = np.ascontiguousarray(texts.numbers)
            arrays[f"{key}/starts"] = np.ascontiguousarray(texts.starts)
        save_file(arrays, folder / _OTHER_TEXTS_FILE)
        notes = {
            "origin": self._origin,
            "rules": asdict(cut_corpus.rules),
            "both_scripts": cut_corpus.corpus.both_scripts,
            "other_words": {key: texts.words for key, texts in self._other_texts.items()},
        }
        (folder / _NOTES_FILE).write_text(json.dumps(notes), encoding="ascii")

    def _reopened(self, source: Source, min_count: int) -> CutCorpus | None:
        """None if nothing usable was kept for this checkpoint and this origin."""
        if self._expected_digest is None or not self._folder.exists():
            return None
        try:
            notes = read_json(self._folder / _NOTES_FILE)
            if notes["origin"] != self._origin:
                return None
            rules = TextRules(**notes["rules"])
            word_rules = WordRules(merge_scripts=notes["both_scripts"])
            corpus = open_corpus(self._folder, source, min_count, word_rules)
            other_texts = self._read_other_texts(notes["other_words"])
        except (GlyphError, OSError, ValueError, KeyError, TypeError, EOFError):
            logger.warning("cannot use %s, so the text is read again", self._folder)
            return None
        if corpus.digest != self._expected_digest:
            return None
        self._other_texts = other_texts
        self._needs_writing = False
        return CutCorpus(corpus, rules)

    def _read_other_texts(self, words_by_key: dict[str, list[str]]) -> dict[str, CutTexts]:
        arrays = map_tensors(self._folder / _OTHER_TEXTS_FILE)
        return {
            key: CutTexts(words, arrays[f"{key}/numbers"].copy(), arrays[f"{key}/starts"].copy())
            for key, words in words_by_key.items()
        }


def _origin(source: Source, segmenter: Segmenter) -> str:
    """A digest of what the user gave: the text, and the segmenter with its dictionary.

    It leaves out the package's own tables and code, which a release may change.
    """
    rules = segmenter.rules
    given = [source.fingerprint(), rules.segmenter, rules.keep, rules.dictionary]
    digest = hashlib.sha256(json.dumps(given).encode())
    if segmenter.crf:
        for name in sorted(segmenter.crf.tensors):
            digest.update(segmenter.crf.tensors[name].tobytes())
    return digest.hexdigest()


def _link_or_copy(source: Path, target: Path) -> None:
    """A hard link takes no room and no time, but not every pair of places allows one."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)
