"""Resuming a run that an earlier release began, which needs its text read exactly as it was."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.hanzi.scripts import SIMPLIFIED, convert, marks_of, written_in
from glyph_hf.models.segmentation import TextRules
from glyph_hf.models.storage import FORMAT_VERSION, read_json
from glyph_hf.models.upgrade import BUNDLED_NAME
from glyph_hf.support.options import flag
from glyph_hf.training.corpus.encoding import WordRules
from glyph_hf.training.options import RunOptions, TrainOptions
from glyph_hf.vectors.stored import StoredModel

# The options whose defaults have changed since an earlier format, beside those named below.
_MOVED = ("negatives", "char_damping", "output_weight", "whiten", "char_blend")


class BegunRun:
    """The release that began a run. For a new run, every method leaves its argument as it is."""

    def __init__(self, options: RunOptions) -> None:
        self.version, self._flags = FORMAT_VERSION, dict[str, Any]()
        try:
            if options.resume:
                run = json.loads(safe_open(options.checkpoint_path, "np").metadata()["run"])
                self.version, self._flags = run["format_version"], run["identity"]
        except (OSError, SafetensorError, ValueError, KeyError, TypeError):
            pass  # loading the checkpoint says what is wrong with it

    def options(self, given: TrainOptions) -> TrainOptions:
        if self.version == FORMAT_VERSION:
            return given
        names = ["arch", "epochs", "learning_rate", *(() if given.init_from else _MOVED)]
        return given.with_defaults({name: self._flags.get(flag(name)) for name in names})

    def learns_quickly(self, options: TrainOptions) -> bool:
        return options.learns_quickly and self.version >= 3

    def model(self, model: StoredModel) -> StoredModel:
        """The model that the run starts from. The bundled one has been respelt since format 2."""
        now = model.lexicon.vocabulary
        if self.version != 2 or model.provenance.name != BUNDLED_NAME or not now.written_forms:
            return model
        was = read_json(Path(__file__).with_name("bundled_spellings_in_format_2.json"))
        words, offsets = ([was["words"].get(w, w) for w in ws] for ws in (now.words, now.offsets))
        aliases = {w: row for w, row in (now.aliases | was["aliases"]).items() if row is not None}
        return model.with_vocabulary({}, words=words, offsets=offsets, aliases=aliases)

    def text_rules(self, rules: TextRules) -> TextRules:
        if self.version != 1:
            return rules
        return replace(rules, dictionary_overrules=True, open_vocabulary=False)

    def word_rules(self, rules: WordRules) -> WordRules:
        if self.version == 2:
            return replace(rules, conversion=_converted_as_in_format_2)
        return WordRules() if self.version == 1 else rules


def _converted_as_in_format_2(script: str, words: Sequence[str]) -> list[str]:
    """It simplified by character, and took OpenCC's word for every lone character but one."""
    if script == SIMPLIFIED:
        return list(map(dictionary_key, words))
    return [
        convert(word, script)
        if len(word) == marks_of(SIMPLIFIED, word) == 1 and word != "钟"
        else new
        for word, new in zip(words, written_in(script, words), strict=True)
    ]
