from collections.abc import Iterator
from typing import Any

from glyph_hf.evaluation.builder import SENTENCE_FEATURES, EvaluationBuilder
from glyph_hf.evaluation.downloads import fetch
from glyph_hf.evaluation.sets import ud_gsd_file
from glyph_hf.hanzi.scripts import convert
from glyph_hf.io.segmented_text import read_sentences


class UdGsd(EvaluationBuilder):
    """The sentences and gold word boundaries of the UD Chinese GSD treebank, release 1.4."""

    task = "ud_gsd"
    features = SENTENCE_FEATURES
    splits = ("train", "validation", "test")
    citation = "Universal Dependencies, UD_Chinese-GSD, release 1.4."
    homepage = "https://github.com/UniversalDependencies/UD_Chinese-GSD"
    terms = "CC BY-NC-SA 4.0 at this release."
    license_id = "cc-by-nc-sa-4.0"

    def rows(self, split: str) -> Iterator[dict[str, Any]]:
        path = fetch(ud_gsd_file("dev" if split == "validation" else split))
        for words in read_sentences(path):
            if self.config.name == "simplified":
                words = [convert(word, "simplified") for word in words]
            yield {"text": "".join(words), "words": words}
