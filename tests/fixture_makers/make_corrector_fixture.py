"""Writes tests/fixtures/corrector-N for a new format version. A released one is never redone."""

import json

from helpers import FIXTURES
from spelling.sentences import LINES
from spelling.small_corrector import small_network, stored_outputs

from glyph_hf.spelling.correction.conversion_slips import training_text
from glyph_hf.spelling.language.language_model import CORRECTOR_VERSION, LanguageModel
from glyph_hf.spelling.language.symbols import read_symbols
from glyph_hf.training.kneser_ney import learn_ngrams

MOST_NGRAMS = 1000
READINGS = 5  # of each line

folder = FIXTURES / f"corrector-{CORRECTOR_VERSION}"
folder.mkdir()

ngrams = []
for half in (LINES[0::2], LINES[1::2]):
    symbols = read_symbols("\n".join(half * READINGS)).text
    ngrams.append(learn_ngrams([symbols], MOST_NGRAMS))
_, network = small_network(ngrams[0].symbols)

model = LanguageModel(
    ngrams=ngrams,
    shares=[0.7, 0.3],
    network=network,
    forms=learn_ngrams([training_text("\n".join(LINES * READINGS))], MOST_NGRAMS),
    idioms=["再接再厉"],
    idiom_variants=["再接再砺"],
)
model.write(folder)
(folder / "expected.json").write_text(json.dumps(stored_outputs(folder)))
