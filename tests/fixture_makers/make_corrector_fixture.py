"""Writes tests/fixtures/corrector-N for a new format version. A released one is never redone."""

import json

from spelling.test_corrector_models import FIXTURES, LINES, small_network, stored_outputs

from glyph_hf.models.storage import FORMAT_VERSION
from glyph_hf.spelling.correction.conversion_slips import training_text
from glyph_hf.spelling.language.language_model import LanguageModel
from glyph_hf.spelling.language.symbols import read_symbols
from glyph_hf.training.kneser_ney import learn_ngrams

folder = FIXTURES / f"corrector-{FORMAT_VERSION}"
folder.mkdir()
ngrams = [learn_ngrams([read_symbols("\n".join(LINES[n::2] * 5)).text], 1000) for n in (0, 1)]
forms = learn_ngrams([training_text("\n".join(LINES * 5))], 1000)
_, network = small_network(ngrams[0].symbols)
LanguageModel(ngrams, [0.7, 0.3], network, forms, ["再接再厉"], ["再接再砺"]).write(folder)
(folder / "expected.json").write_text(json.dumps(stored_outputs(folder)))
