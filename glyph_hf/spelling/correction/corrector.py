"""The public `Corrector`."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

from glyph_hf.compiled.batches import batches
from glyph_hf.io.in_memory import each_text
from glyph_hf.io.word_lists import WordList
from glyph_hf.models.errors import GlyphError
from glyph_hf.spelling.language.language_model import LanguageModel, open_language_model
from glyph_hf.spelling.language.word_paths import dictionary_words
from glyph_hf.support.checks import checked_string

from .edits import Correction, apply_edits
from .findings import Finding, proofread_files
from .proofreading import Proofreader
from .proposers import Proposers

if TYPE_CHECKING:
    from .masked_lm import MaskedLanguageModel

THRESHOLD = 0.65  # for an edit that nobody may read
PROOFREADING_THRESHOLD = 0.4  # somebody reads a finding, and most at this level are right


class Corrector:
    """Finds the wrong, missing and extra characters in Chinese text, and mends them.

    Make one with `from_pretrained`.
    """

    def __init__(
        self, model: LanguageModel, masked_lm: "MaskedLanguageModel | None" = None
    ) -> None:
        self.proposers = Proposers(model, masked_lm)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # For `datasets.map`, without the caches.
        return Corrector, (self.proposers.model, self.proposers.masked_lm)

    @classmethod
    def from_pretrained(
        cls,
        name: str | Path | None = None,
        masked_lm: str | Path | None = None,
        *,
        revision: str | None = None,
    ) -> Self:
        """Open a corrector.

        Args:
            name: A folder or a Hub id that `train_corrector` wrote. By default the bundled one,
                which needs no network.
            masked_lm: The Hub id or folder of a masked language model, such as
                "google-bert/bert-base-chinese", to judge the doubtful places. It finds more
                errors, and is slower. It runs on a GPU if there is one.
            revision: The branch, tag or commit of `name` on the Hub.

        Returns:
            The corrector.

        Raises:
            GlyphError: Either model is missing, damaged or of another kind.
        """
        if not isinstance(masked_lm, str | os.PathLike | None):
            raise GlyphError(f"`masked_lm` is a Hub id or a folder, not {type(masked_lm).__name__}")
        if revision is not None:
            checked_string(revision, "revision")

        # The dictionary loads in Python while the model loads in NumPy, so the two overlap.
        with ThreadPoolExecutor(1) as pool:
            pool.submit(dictionary_words)
            model = open_language_model(name, revision)
        if masked_lm is None:
            return cls(model)

        from .masked_lm import MaskedLanguageModel

        return cls(model, MaskedLanguageModel(masked_lm, model.alphabet))

    @overload
    def correct(  # type: ignore[overload-overlap]
        self, texts: str, errors: str = ..., words: WordList | None = ..., threshold: float = ...
    ) -> Correction: ...

    @overload
    def correct(
        self,
        texts: Iterable[str],
        errors: str = ...,
        words: WordList | None = ...,
        threshold: float = ...,
    ) -> list[Correction]: ...

    def correct(
        self,
        texts: str | Iterable[str],
        errors: str = "any",
        words: WordList | None = None,
        threshold: float = THRESHOLD,
    ) -> Correction | list[Correction]:
        """Correct a text, or many. Many in one call are corrected faster.

        Args:
            texts: A string of any length, or a list of them, in either script. A text's lines are
                evidence for each other, and the texts of a list are not.
            errors: "ocr" expects look-alikes, "typing" sound-alikes, and "any" both.
            words: Terms that are right, as strings or as a file. They are never changed, and are
                preferred as corrections.
            threshold: The least confidence that an edit needs. Raise it to spoil fewer right
                characters, or lower it to find more wrong ones.

        Returns:
            For each text a result with its corrected `text` and its `edits`. An edit has `start`,
            `end`, `original`, `replacement` and `confidence`. One string gives one result.

        Raises:
            GlyphError: An argument is not usable.
        """
        reader = proofreader(self, errors, words, threshold)
        if isinstance(texts, str):
            return correct_each(reader, [texts])[0]
        return correct_each(reader, _checked_texts(texts))

    def proofread(
        self,
        paths: str | Path | Iterable[str | Path],
        errors: str = "any",
        words: WordList | None = None,
        threshold: float = PROOFREADING_THRESHOLD,
        *,
        exclude: str | Iterable[str] = (),
        encoding: str = "utf-8",
        write: bool = False,
    ) -> list[Finding]:
        """Find the likely errors in some files, each of which is read in the light of the others.

        Args:
            paths: Files, folders or globs. In a folder, the Markdown and text files are read. The
                nearest `.proofread.toml` above a file lists accepted phrases and excluded files.
            errors: As in `correct`.
            words: As in `correct`.
            threshold: The least confidence that a finding needs.
            exclude: Globs of files and folders to leave out, as in a `.gitignore`.
            encoding: That of the files.
            write: Mend the files too. No byte outside a finding changes.

        Returns:
            The findings, by file and then by position. Each has `path`, `line`, `column`,
            `original`, `replacement` and `confidence`.

        Raises:
            GlyphError: An argument or a file is not usable.
        """
        files = proofread_files(
            proofreader(self, errors, words, threshold),
            paths=_one_or_many(paths, "paths", (str, os.PathLike)),
            exclude=_one_or_many(exclude, "exclude", (str,)),
            encoding=checked_string(encoding, "encoding"),
        )
        if write:
            for file in files:
                file.write()
        return [finding for file in files for finding in file.findings()]


def _one_or_many(given: Any, name: str, kinds: tuple[type, ...]) -> list[Any]:
    is_many = isinstance(given, Iterable) and not isinstance(given, kinds)
    values = list(given) if is_many else [given]
    for value in values:
        if not isinstance(value, kinds):
            raise GlyphError(f"`{name}` takes a string or a list of them, not {value!r:.40}")
    return values


def proofreader(
    corrector: Corrector, errors: str, words: WordList | None, threshold: float
) -> Proofreader:
    return Proofreader(corrector.proposers, errors=errors, words=words, threshold=threshold)


def correct_each(reader: Proofreader, texts: list[str]) -> list[Correction]:
    """No text is evidence for another, so only some need be in the models' form at once."""
    edits = []
    for chosen in batches(texts):
        some = texts[chosen]
        by_text = (reader.prose().pieces(text, number) for number, text in enumerate(some))
        edits += reader.edits(chain.from_iterable(by_text), len(some))
    return list(map(apply_edits, texts, edits))


def _checked_texts(texts: Any) -> list[str]:
    strings = []
    for text in each_text(texts):
        if not isinstance(text, str):
            raise GlyphError(f"`texts` holds {text!r:.40}, and a text is a string")
        strings.append(text)
    return strings
