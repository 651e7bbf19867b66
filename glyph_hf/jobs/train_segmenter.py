"""`train_segmenter` from start to end."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from glyph_hf.evaluation.scoring import score_segmenter
from glyph_hf.evaluation.sets import Sentence
from glyph_hf.io.file_patterns import digest_files
from glyph_hf.io.segmented_text import read_gold
from glyph_hf.models.crf import CrfCutter
from glyph_hf.support.options import takes
from glyph_hf.training.options import SegmenterOptions
from glyph_hf.training.run.loop import run
from glyph_hf.training.run.ranks import Ranks
from glyph_hf.vectors.loading import open_model

from .saving import claiming_output, finish_run, made_from

_PRESET_DEFAULTS: dict[str | None, dict[str, Any]] = {
    None: {"epochs": 12, "learning_rate": 0.004},
    "paper": {"epochs": 12, "learning_rate": 0.1},
}


@takes(SegmenterOptions)
@claiming_output
def train_segmenter(options: SegmenterOptions) -> Path:
    """Train a neural CRF word segmenter, for `train`'s `segmenter`.

    Returns:
        The folder that was written, which `AutoModelForTokenClassification` loads.

    Raises:
        GlyphError: An option, a file or the output folder is not usable, or training diverged.
    """
    options = options.with_defaults(_PRESET_DEFAULTS[options.preset])
    sentences = read_gold(Path(options.train), options.encoding)
    held_out = read_gold(Path(options.dev), options.encoding) if options.dev else []
    word_model = open_model(options.init_from) if options.init_from else None

    # It imports torch, so it is loaded only after the inputs were checked.
    from glyph_hf.training.objectives.segmenter import SegmenterObjective

    ranks = Ranks(options)
    objective = SegmenterObjective(options, ranks, sentences, word_model)
    digests = {"the training text": digest_files([Path(options.train)], options.encoding)}
    loss = run(objective, options, ranks, digests)

    record: dict[str, Any] = {
        "command": "train-segmenter",
        "loss": loss,
        "corpus": {"size": len(sentences), "unit": "sentences"},
    }
    if held_out:
        record["results"] = {"dev": _score(objective.model, held_out, trained_on=sentences)}

    def write(folder: Path) -> None:
        objective.model.save_pretrained(folder)
        objective.tokenizer().save_pretrained(folder)

    finish_run(options, ranks, record, made_from(options.init_from, word_model), write)
    return options.folder


def _score(
    model: Any, held_out: Sequence[list[str]], trained_on: Sequence[list[str]]
) -> dict[str, Any]:
    weights = {name: tensor.cpu().numpy() for name, tensor in model.state_dict().items()}
    seen_words = {word for words in trained_on for word in words}
    gold = [Sentence(words) for words in held_out]
    return score_segmenter(CrfCutter(weights).cut, gold, seen_words)
