"""The options of `reproduce`, most of which it passes on to `train`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from glyph_hf.evaluation.options import OOV_RULES
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.options import PathName, option
from glyph_hf.training.architectures import ARCHITECTURES
from glyph_hf.training.options import TrainOptions

from .models import PAPERS

_SET_FOR_EACH_RUN = {"output_dir", "arch", "seed", "resume", "push_to_hub", "hub_model_id"}
_PASSED_ON = [item for item in fields(TrainOptions) if item.name not in _SET_FOR_EACH_RUN]
# The options of `train` that shape a model, and so must stay the same in one folder.
SHAPING_OPTIONS = [item.name for item in _PASSED_ON if not item.metadata.get("free")]


@dataclass(kw_only=True)
class ReproduceOptions(TrainOptions):
    paper: str = option(
        "whose models: Su and Lee 2017, or Sun et al. 2014",
        choices=tuple(PAPERS),
        required=True,
        positional=True,
    )
    output_dir: PathName = option("the folder for the models and tables", Path, required=True)
    seeds: int = option("runs of each model, from `seed` on (default 3)", int, 3, range=(1, 100))
    models: str | Sequence[str] = option("only these of the paper's models", many=True)
    arch: str = option("one more model, to set beside the paper's", choices=tuple(ARCHITECTURES))
    epochs: int = option(
        "passes over the data (default: as near the paper's updates as 50 allow)",
        int,
        range=(1, 100_000),
    )
    oov: str = option("items with unknown words (default drop)", str, "drop", choices=OOV_RULES)
    categories: PathName = option("for sun, your own list of categories, in UTF-8", Path)
    gold_train: PathName = option("for sun, your own segmented text to train on, in UTF-8", Path)
    gold_test: PathName = option("and to score the segmenters on (default: UD GSD)", Path)
    overwrite: bool = option("train the models again, even if they are there", bool, False)
    push_to_hub: str | bool = option(
        "upload each model that is trained, with its name added to this",
        object,
        value_optional=True,
        metavar="REPO",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.gold_train or self.gold_test) and not PAPERS[self.paper].segmenters:
            raise GlyphError("`gold_train` and `gold_test` are for sun, which trains segmenters")
        if isinstance(self.texts, Iterator):  # a generator can be read only once
            self.texts = list(self.texts)

    @property
    def each_seed(self) -> range:
        return range(self.seed, self.seed + self.seeds)

    def for_train(self) -> dict[str, Any]:
        """Those of `train`'s options that were set."""
        return {
            item.name: getattr(self, item.name)
            for item in _PASSED_ON
            if getattr(self, item.name) is not item.default
        }
