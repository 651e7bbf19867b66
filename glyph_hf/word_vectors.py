"""The public class: queries, and the verbs that write a model somewhere."""

import tempfile
from dataclasses import replace
from pathlib import Path

from glyph_hf.corpus.text_files import refuse_archive
from glyph_hf.files import writing
from glyph_hf.models.errors import GlyphError
from glyph_hf.vectors.queries import Vectors


class WordVectors(Vectors):
    """Word vectors with gensim's method names. It needs NumPy, not torch.

    Open one with `from_pretrained`. `vectors[word]` gives a vector, `word in vectors` says whether
    the word has a row of its own, and iterating gives the words, commonest first.
    """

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
        from glyph_hf.publishing.output import check_output, model_folder
        from glyph_hf.vectors.stored import StoredModel, write_record

        check_output(Path(folder), overwrite)
        model = self._stored if max_words is None else self._stored.pruned(max_words)
        with model_folder(Path(folder), overwrite) as draft:
            model.write(draft, dtype)
            if model.record.get("results") and (dtype != "float32" or max_words is not None):
                write_record(
                    draft, model.record | {"results": offline_results(StoredModel.load(draft))}
                )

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
            private: Whether a new repository is private; by default as its owner has chosen.
            token: By default the one that you logged in with.
            dtype: "float32", "float16" or "int8".
            max_words: Keep only the commonest words.

        Returns:
            The repository's URL.

        Raises:
            GlyphError: There is no token, `private` meets a public repository, or the upload fails.
        """
        from glyph_hf.publishing.hub import check_can_push, push_folder

        check_can_push(repo_id, token)
        named = WordVectors(
            replace(self._stored, record=self._stored.record | {"repository": repo_id})
        )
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

        Args:
            path: A file for word2vec, compressed if its suffix says so; otherwise a folder.
            format: "word2vec", "word2vec-binary", "sentence-transformers" or "projector".
            max_words: Keep only the commonest words.
            overwrite: Whether to replace an earlier export.

        Raises:
            GlyphError: The format is unknown, or the path is in use or cannot be written.
        """
        from glyph_hf.vectors.exports import WRITERS

        if format not in WRITERS:
            raise GlyphError(f"unknown format {format!r}; choose from {', '.join(WRITERS)}")
        path = Path(path)
        refuse_archive(path, "name the export .txt, .bin or .gz")
        held = {file.name for file in path.iterdir()} if path.is_dir() else set()
        if (held or path.is_file()) and not overwrite:
            raise GlyphError(f"{path} exists; choose another path, or pass `overwrite=True`")
        with writing(path) as draft:
            WRITERS[format](
                self._stored if max_words is None else self._stored.pruned(max_words), draft, path
            )
            if draft.is_dir() and held and held != {file.name for file in draft.iterdir()}:
                raise GlyphError(
                    f"{path} is not an earlier export in this format; choose another path"
                )

    def save_word2vec_format(self, fname: str | Path, *, binary: bool = False) -> None:
        """Write a word2vec file, replacing one that is there, as gensim does.

        Args:
            fname: The file.
            binary: Whether to write the binary format rather than text.

        Raises:
            GlyphError: The file cannot be written.
        """
        self.export(fname, "word2vec-binary" if binary else "word2vec", overwrite=True)
