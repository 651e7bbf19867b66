"""The public `Corrector`."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

from glyph_hf.io.in_memory import each_text
from glyph_hf.io.word_lists import WordList
from glyph_hf.models.errors import GlyphError
from glyph_hf.spelling.language.language_model import LanguageModel, open_language_model
from glyph_hf.spelling.language.word_paths import word_log_chances
from glyph_hf.support.checks import checked_string

from .edits import Correction
from .proofreading import Proofreader, Proposers

if TYPE_CHECKING:
    from .masked_lm import MaskedLanguageModel

THRESHOLD = 0.5  # by default an edit must be likelier right than wrong


class Corrector:
    """Finds the wrong characters in Chinese text, and puts the right ones in their place.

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
            pool.submit(word_log_chances)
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
            texts: A string of any length, or a list of them, in either script.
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
            return reader.correct([texts], one_document=False)[0]
        return reader.correct(_checked_texts(texts), one_document=False)


def proofreader(
    corrector: Corrector, errors: str, words: WordList | None, threshold: float
) -> Proofreader:
    """A corrector with its settings, which can also take a document in parts, as from a pipe."""
    return Proofreader(corrector.proposers, errors=errors, words=words, threshold=threshold)


def _checked_texts(texts: Any) -> list[str]:
    strings = []
    for text in each_text(texts):
        if not isinstance(text, str):
            raise GlyphError(f"`texts` holds {text!r:.40}, and a text is a string")
        strings.append(text)
    return strings
