"""`train_corrector` from start to end."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from glyph_hf.hanzi.scripts import SCRIPTS, script_of
from glyph_hf.io.language_check import UnusableTextError, check_documents
from glyph_hf.io.sources import Source, report_skipped
from glyph_hf.models.errors import GlyphError
from glyph_hf.spelling.language.language_model import LanguageModel, open_language_model
from glyph_hf.spelling.language.symbols import read_symbols
from glyph_hf.support.options import takes
from glyph_hf.support.progress import Progress, logger
from glyph_hf.training.corpus.cutting import chunks
from glyph_hf.training.kneser_ney import learn_ngrams
from glyph_hf.training.options import CorrectorOptions

from .saving import claiming_output, push, save

_MOST_CHARACTERS = 4_000_000_000
_FEWEST_CHARACTERS_ALONE = 1_000_000  # with less, a corrector of its own is warned against
_USERS_SHARE = 0.1  # of the mixture with the bundled n-grams
_BLOCK_SIZE = 1 << 21  # characters that are counted at once
_SAMPLE_SIZE = 20_000  # characters of a block, that tell its script


@takes(CorrectorOptions)
@claiming_output
def train_corrector(options: CorrectorOptions) -> Path:
    """Teach a corrector the words of your field, from text that is correct.

    Returns:
        The folder that was written, which `Corrector.from_pretrained` opens.

    Raises:
        GlyphError: An option, the text or the output folder is not usable.
    """
    source = options.source()
    bundled = None if options.alone else open_language_model(None)
    text = _TrainingText(source)
    ngrams = learn_ngrams(text.blocks(), options.max_ngrams)
    report_skipped(source.skipped)

    if bundled is None:
        model = LanguageModel(ngrams=[ngrams], shares=[1.0], script=text.script)
        if text.size < _FEWEST_CHARACTERS_ALONE:
            message = "%s characters are too few to correct well by; leave out `alone`"
            logger.warning(message, f"{text.size:,}")
    else:
        model = replace(
            bundled,
            ngrams=[*bundled.ngrams, ngrams],
            shares=[1 - _USERS_SHARE, _USERS_SHARE],
            script=text.script,
            provenance=bundled.provenance.derived("The bundled corrector"),
        )

    corpus = {"size": text.size, "unit": "characters"}
    record = {"command": "train-corrector", "inputs": options.inputs(), "corpus": corpus}
    save(options, record, model.provenance, model.write)
    push(options)
    return options.folder


class _TrainingText:
    """Reads a source as symbols. `size` and `script` describe what has been read so far."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._size_by_script = Counter[str | None]()

    @property
    def size(self) -> int:
        return self._size_by_script.total()

    @property
    def script(self) -> str:
        return max(SCRIPTS, key=lambda script: self._size_by_script[script])

    def blocks(self) -> Iterator[str]:
        has_chinese = False
        with Progress("reading", None, "characters") as progress:
            for number, block in enumerate(chunks(self._source.texts(), _BLOCK_SIZE)):
                if number == 0:
                    lines = [line for line in block.split("\n") if line.strip()]
                    check_documents(self._source, lines)
                self._count(block)
                progress.advance(len(block))
                symbols = read_symbols(block).text
                has_chinese = has_chinese or not symbols.isascii()
                yield symbols
        if not has_chinese:
            raise UnusableTextError(f"{self._source.name} holds no Chinese characters")

    def _count(self, block: str) -> None:
        step = 1 + len(block) // _SAMPLE_SIZE
        self._size_by_script[script_of(block[::step])] += len(block)
        if self.size > _MOST_CHARACTERS:
            raise GlyphError(
                f"{self._source.name} has over {_MOST_CHARACTERS:,} characters; use a part"
            )
