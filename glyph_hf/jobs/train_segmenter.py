"""`train_segmenter` from start to end."""

from pathlib import Path
from typing import Any

from glyph_hf.evaluation.scoring import score_segmenter
from glyph_hf.evaluation.sets import Sentence
from glyph_hf.io.segmented_text import read_gold
from glyph_hf.io.sources import digest_files
from glyph_hf.models.crf import CrfCutter
from glyph_hf.support.options import takes
from glyph_hf.training.options import SegmenterOptions
from glyph_hf.training.run.loop import run
from glyph_hf.training.run.ranks import Ranks
from glyph_hf.vectors.loading import open_model

from .saving import claiming_output, finish_run, made_from


@takes(SegmenterOptions)
@claiming_output
def train_segmenter(options: SegmenterOptions) -> Path:
    """Train a neural CRF word segmenter, for `train`'s `segmenter`.

    Returns:
        The folder that was written, which `AutoModelForTokenClassification` loads.

    Raises:
        GlyphError: An option, a file or the output folder is not usable, or training diverged.
    """
    sentences = read_gold(Path(options.train), options.encoding)
    held_out = read_gold(Path(options.dev), options.encoding) if options.dev else []
    start = open_model(options.init_from) if options.init_from else None

    from glyph_hf.training.objectives.segmenter import PRESET_DEFAULTS, SegmenterObjective

    options = options.with_defaults(PRESET_DEFAULTS[options.preset])
    ranks = Ranks(options)
    objective = SegmenterObjective(options, ranks, sentences, start)
    digests = {"the training text": digest_files([Path(options.train)], options.encoding)}
    loss = run(objective, options, ranks, digests)
    corpus = {"size": len(sentences), "unit": "sentences"}
    record: dict[str, Any] = {"command": "train-segmenter", "loss": loss, "corpus": corpus}
    if held_out:
        weights = objective.model.state_dict()
        cutter = CrfCutter({name: tensor.cpu().numpy() for name, tensor in weights.items()})
        seen = {word for words in sentences for word in words}
        scores = score_segmenter(cutter.cut, list(map(Sentence, held_out)), seen)
        record["results"] = {"dev": scores}

    def write(folder: Path) -> None:
        objective.model.save_pretrained(folder)
        objective.tokenizer().save_pretrained(folder)

    finish_run(options, ranks, record, made_from(options.init_from, start), write)
    return options.folder
