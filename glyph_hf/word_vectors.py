"""The public class, which adds suggestions, saving and exporting to the queries of `Vectors`."""

import os
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lazy import lazy
from glyph_hf.support.checks import checked_count, checked_string
from glyph_hf.support.writing import exclusive
from glyph_hf.vectors.queries import Vectors
from glyph_hf.vectors.stored import StoredModel

if TYPE_CHECKING:
    from glyph_hf.io.word_lists import LastList
    from glyph_hf.matching.matcher import NameMatcher
    from glyph_hf.spelling.suggestions import Suggester


class WordVectors(Vectors):
    """Word vectors with gensim's method names. It needs NumPy, not torch.

    Open one with `from_pretrained`. `vectors[word]` gives a vector, `word in vectors` says whether
    the word has a row of its own, and iterating gives the words, commonest first. A method
    raises `KeyError` for a word that has no row and cannot be composed either, and `GlyphError`
    for an argument of the wrong type.
    """

    def suggest(
        self,
        word: str,
        context: str | None = None,
        errors: str = "any",
        words: Iterable[str] | str | Path | None = None,
        topn: int = 5,
        *,
        script: str | None = None,
        column: str | int | None = None,
    ) -> list[tuple[str, float]]:
        """The words that a writer most likely meant. A correct word is its own first suggestion.

        Args:
            word: What was written, of at most 1,000 characters.
            context: The rest of the sentence.
            errors: "ocr" expects look-alike characters, "typing" sound-alikes, and "any" both.
            words: Your own entries, or a UTF-8 file of them, in place of the vocabulary. `word`
                may then also be short for one, have an extra part, or be in pinyin. They come back
                as you listed them. The last list stays indexed for the next call.
            topn: How many to give.
            script: "traditional" or "simplified". By default it is that of the word, else of its
                context, else the model's own.
            column: Which column to read if `words` is a table: its name, or its number from 1.

        Returns:
            `(word, score)` pairs, best first. A score runs from 0 to 1 and is comparable between
            queries; only a correct word gets 1. With `words`, under 0.5 is probably no match.

        Raises:
            GlyphError: `word` is empty or too long, or another argument is not usable.
        """
        if column is not None and not isinstance(words, str | os.PathLike):
            raise GlyphError("`column` goes with a file of `words`")
        count = checked_count(topn, "topn")
        checked_string(errors, "errors")
        if context is not None:
            checked_string(context, "context")
        if words is None:
            return self._suggester.from_vocabulary(word, context or "", errors, count, script)
        if script is not None:
            raise GlyphError("your `words` come back as you listed them; leave out `script`")
        self._suggester.normalized(word)  # which refuses an empty one
        matcher = self._matchers(words, column)
        matches = matcher.candidates(word, count, errors=errors, context=context)
        return [(match.entry, match.score) for match in matches]

    @lazy
    def _matchers(self) -> "LastList[NameMatcher]":
        from glyph_hf.io.word_lists import LastList
        from glyph_hf.matching.matcher import NameMatcher

        return LastList(partial(NameMatcher, model=self))

    @lazy
    def _suggester(self) -> "Suggester":
        from glyph_hf.spelling.suggestions import Suggester

        return Suggester(self._stored)

    def save_pretrained(
        self,
        folder: str | Path,
        *,
        dtype: str = "float32",
        max_words: int | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write a model folder, whole or not at all.

        Args:
            folder: Where.
            dtype: "float32", "float16" or "int8".
            max_words: Keep only the commonest words. The rest are then composed.
            overwrite: Whether to replace a model that is there.

        Raises:
            GlyphError: The folder is in use or cannot be written, or `dtype` cannot hold it.
        """
        from glyph_hf.evaluation.tasks import offline_results
        from glyph_hf.publishing.model_folder import check_output, model_folder
        from glyph_hf.vectors.records import write_record

        path = _checked_path(folder, "folder")
        check_output(path, overwrite)
        model = self._to_save(max_words)
        with exclusive(path), model_folder(path, overwrite) as draft:
            model.write(draft, dtype)
            is_smaller = dtype != "float32" or max_words is not None
            if is_smaller and model.record.get("results"):  # the whole model's scores do not hold
                results = offline_results(StoredModel.load(draft))
                write_record(draft, model.record | {"results": results})

    def _to_save(self, max_words: int | None) -> StoredModel:
        from glyph_hf.vectors.privacy import without_identifiers

        model = self._stored if max_words is None else self._stored.pruned(max_words)
        return without_identifiers(model)

    def push_to_hub(
        self,
        repo_id: str,
        *,
        private: bool | None = None,
        token: str | None = None,
        dtype: str = "float32",
        max_words: int | None = None,
    ) -> str:
        """Upload the model to the Hub.

        Args:
            repo_id: OWNER/NAME.
            private: A new repository is private unless this is False. With True, nothing is
                uploaded to one that exists and is public.
            token: By default the one that you logged in with.
            dtype: "float32", "float16" or "int8".
            max_words: Keep only the commonest words.

        Returns:
            The repository's URL.

        Raises:
            GlyphError: There is no token, `private` meets a public repository, or the upload fails.
        """
        from glyph_hf.publishing.hub import check_can_push, push_folder

        check_can_push(checked_string(repo_id, "repo_id"), token)
        provenance = replace(self._stored.provenance, repository=repo_id)
        named = WordVectors(replace(self._stored, provenance=provenance))
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, repo_id.rpartition("/")[2])
            named.save_pretrained(folder, dtype=dtype, max_words=max_words)
            return push_folder(folder, repo_id, private, token=token, kept=False)

    def export(
        self,
        path: str | Path,
        format: str,
        *,
        max_words: int | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write the vocabulary's vectors in another tool's format.

        A folder gets a `README.md` with the model's licence and credits. If the model has any, a
        file gets them too, in `NAME.README.md` beside it.

        Args:
            path: A file for word2vec, compressed if its suffix says so; otherwise a folder.
            format: "word2vec", "word2vec-binary", "sentence-transformers" or "projector".
            max_words: Keep only the commonest words.
            overwrite: Whether to replace an earlier export.

        Raises:
            GlyphError: The format is unknown, or the path is in use or cannot be written.
        """
        from glyph_hf.publishing.exporting import export

        output = _checked_path(path, "path")
        export(self._to_save(max_words), output, checked_string(format, "format"), overwrite)

    def save_word2vec_format(self, fname: str | Path, *, binary: bool = False) -> None:
        """Write a word2vec file, replacing one that is there, as gensim does.

        Args:
            fname: The file.
            binary: Whether to write the binary format rather than text.

        Raises:
            GlyphError: The file cannot be written.
        """
        format = "word2vec-binary" if binary else "word2vec"
        self.export(_checked_path(fname, "fname"), format, overwrite=True)


def _checked_path(path: object, name: str) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise GlyphError(f"`{name}` takes a path, not {type(path).__name__}")
    return Path(path).expanduser()
