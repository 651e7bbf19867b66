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

MOST_CHARACTERS = 4_000_000_000
OWN_SHARE = 0.1  # of the mixture
_BLOCK, _SAMPLE = 1 << 21, 20_000  # characters
_FEWEST_ALONE = 1_000_000


@takes(CorrectorOptions)
@claiming_output
def train_corrector(options: CorrectorOptions) -> Path:
    """Teach a corrector the words of your field, from text that is correct.

    Returns:
        The folder that was written, which `Corrector.from_pretrained` opens.

    Raises:
        GlyphError: An option, the text or the output folder is not usable.
    """
    source, scripts = options.source(), Counter[str | None]()
    base = None if options.alone else open_language_model(None)
    ngrams = learn_ngrams(_blocks(source, scripts), options.max_ngrams)
    report_skipped(source.skipped)
    size, script = scripts.total(), max(SCRIPTS, key=scripts.__getitem__)
    if base is not None:
        model = replace(
            base, ngrams=[*base.ngrams, ngrams], shares=[1 - OWN_SHARE, OWN_SHARE], script=script
        )
        model.provenance = base.provenance.derived("The bundled corrector")
    else:
        model = LanguageModel([ngrams], [1.0], script=script)
        if size < _FEWEST_ALONE:
            logger.warning(
                "%s characters are too few to correct well by; leave out `alone`", f"{size:,}"
            )
    corpus = {"size": size, "unit": "characters"}
    record = {"command": "train-corrector", "inputs": options.inputs(), "corpus": corpus}
    save(options, record, model.provenance, model.write)
    push(options)
    return options.folder


def _blocks(source: Source, scripts: Counter[str | None]) -> Iterator[str]:
    """The text as symbols. Its characters are counted in `scripts`."""
    found = False
    with Progress("reading", None, "characters") as progress:
        for block in chunks(source.texts(), _BLOCK):
            sample = block[:: 1 + len(block) // _SAMPLE]
            if not scripts:
                check_documents(source, list(filter(str.strip, block.split("\n"))))
            scripts[script_of(sample)] += len(block)
            if scripts.total() > MOST_CHARACTERS:
                raise GlyphError(
                    f"{source.name} has over {MOST_CHARACTERS:,} characters; use a part"
                )
            progress.advance(len(block))
            symbols = read_symbols(block).text
            found = found or not symbols.isascii()
            yield symbols
    if not found:
        raise UnusableTextError(f"{source.name} holds no Chinese characters")
