"""What `correct` and `proofread` share."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from glyph_hf.support.inert_text import one_line
from glyph_hf.support.options import option

from .printing import GREEN, RED, styled
from .shared_options import ErrorOptions, ListOptions, ModelOptions

if TYPE_CHECKING:
    from glyph_hf.spelling.correction.edits import Edit
    from glyph_hf.spelling.correction.proofreading import Proofreader

_SENTENCE_END = re.compile(r"(?<=[。！？!?])|[\r\n\ufeff]")
_CONTEXT_LENGTH = 20  # characters on either side of an edit, at most


@dataclass(kw_only=True)
class CorrectorOptions(ModelOptions, ListOptions, ErrorOptions):
    words: Path | None = option("terms that are right: a list or a table", Path, metavar="FILE")
    model: str | None = option(
        "a folder or Hub id from train-corrector (default: the bundled corrector)"
    )
    masked_lm: str | None = option(
        "a Hugging Face masked language model, to judge the doubtful places", metavar="NAME"
    )

    def open_proofreader(self, threshold: float) -> "Proofreader":
        from glyph_hf.io.text_files import checked_encoding
        from glyph_hf.io.word_lists import in_either_encoding, read_entries
        from glyph_hf.spelling.correction.corrector import Corrector, proofreader

        encoding = checked_encoding(self.encoding)
        terms = None
        if path := self.words:
            terms = in_either_encoding(
                lambda tried: read_entries(path, tried, self.column, self.sheet), encoding
            )
        corrector = Corrector.from_pretrained(self.model, self.masked_lm, revision=self.revision)
        return proofreader(corrector, self.errors, terms, threshold)


def in_its_sentence(text: str, edit: "Edit", in_colour: bool) -> str:
    before = _SENTENCE_END.split(text[max(edit.start - _CONTEXT_LENGTH, 0) : edit.start])[-1]
    after = _SENTENCE_END.split(text[edit.end : edit.end + _CONTEXT_LENGTH])[0]
    opening = "…" if len(before) == _CONTEXT_LENGTH else ""
    closing = "…" if len(after) == _CONTEXT_LENGTH else ""
    original = styled(edit.original, RED if in_colour else "")
    replacement = styled(edit.replacement, GREEN if in_colour else "")
    return (
        f"{opening}{one_line(before).lstrip()}[{original}→{replacement}]{one_line(after)}{closing}"
    )
