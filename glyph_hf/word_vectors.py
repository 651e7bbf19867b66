"""The public class: queries, and the verbs that write a model somewhere."""

import tempfile
from dataclasses import replace
from pathlib import Path

from glyph_hf.files import writing
from glyph_hf.models.errors import GlyphError
from glyph_hf.vectors.queries import Vectors


class WordVectors(Vectors):
    """Word vectors with gensim's method names. It needs NumPy, not torch."""

    def save_pretrained(
        self,
        folder: str | Path,
        *,
        dtype: str = "float32",
        max_words: int | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write a folder in float32, float16 or int8. `max_words` keeps only the commonest."""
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
        """Upload the model, and return its URL."""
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
        """Write word2vec, word2vec-binary, sentence-transformers or projector files."""
        from glyph_hf.vectors.exports import WRITERS

        if format not in WRITERS:
            raise GlyphError(f"unknown format {format!r}; choose from {', '.join(WRITERS)}")
        path = Path(path)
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
        self.export(fname, "word2vec-binary" if binary else "word2vec", overwrite=True)
