"""The public `Corrector`."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

from glyph_hf.io.in_memory import each_text
from glyph_hf.io.word_lists import LastList, WordList
from glyph_hf.models.errors import GlyphError
from glyph_hf.spelling.language.language_model import LanguageModel, open_language_model
from glyph_hf.spelling.language.word_paths import word_log_chances

from .edits import Correction
from .proofreading import Proofreader, Proposers
from .terms import Terms

if TYPE_CHECKING:
    from .masked_lm import MaskedLanguageModel

THRESHOLD = 0.5


class Corrector:
    """Finds the wrong characters in Chinese text, and puts the right ones in their place.

    Make one with `from_pretrained`.
    """

    def __init__(self, model: LanguageModel, judge: "MaskedLanguageModel | None" = None) -> None:
        self._proposers, self._terms = Proposers(model, judge), LastList(Terms)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # For `datasets.map`, without the caches.
        return Corrector, (self._proposers.model, self._proposers.judge)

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
        with ThreadPoolExecutor(1) as pool:  # one waits on NumPy and the other on Python
            pool.submit(word_log_chances)
            model = open_language_model(name, revision)
        if masked_lm is None:
            return cls(model)
        if not isinstance(masked_lm, str | os.PathLike):
            raise GlyphError(f"`masked_lm` is a Hub id or a folder, not {type(masked_lm).__name__}")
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
        given: list[Any] = [texts] if isinstance(texts, str) else list(each_text(texts))
        if odd := [text for text in given if not isinstance(text, str)]:
            raise GlyphError(f"`texts` holds {odd[0]!r:.40}, and a text is a string")
        results = proofreader(self, errors, words, threshold).correct(given, one_document=False)
        return results[0] if isinstance(texts, str) else results


def proofreader(
    corrector: Corrector, errors: str, words: WordList | None, threshold: float
) -> Proofreader:
    """For a document that comes in parts, as standard input does."""
    terms = None if words is None else corrector._terms(words)
    return Proofreader(corrector._proposers, errors, terms, threshold)
