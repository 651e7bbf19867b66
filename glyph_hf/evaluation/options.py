"""The options of `evaluate`, and those that it shares with `compare` and `report`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from glyph_hf.support.checks import checked_string
from glyph_hf.support.options import Options, PathName, option

if TYPE_CHECKING:
    from glyph_hf.vectors.loading import ModelName

OOV_RULES = ("drop", "compose")


@dataclass
class TaskOptions(Options):
    """What models are scored on."""

    tasks: str | Sequence[str] | None = option(
        "test sets by name (default, with no list of your own: every one that can be scored)",
        many=True,
        metavar="NAME",
    )
    _: KW_ONLY
    pairs: PathName | None = option(
        "your own file of two words and a score a row", Path, metavar="FILE"
    )
    analogies: PathName | None = option("your own file of four words a row", Path, metavar="FILE")
    categories: PathName | None = option(
        "your own file of a character and its category a row", Path, metavar="FILE"
    )
    queries: PathName | None = option(
        "your own file of a query, a passage and perhaps a grade a row", Path, metavar="FILE"
    )
    oov: str = option(
        "drop (default) leaves out items with unknown words, and compose scores them all",
        default="drop",
        choices=OOV_RULES,
    )
    encoding: str = option("of a vector file or list (default utf-8)", default="utf-8")

    def __post_init__(self) -> None:
        checked_string(self.encoding, "encoding")
        super().__post_init__()

    def own_lists(self) -> dict[str, PathName | None]:
        """The user's file for each kind of test set, if there is one."""
        return {
            "pairs": self.pairs,
            "analogies": self.analogies,
            "categories": self.categories,
            "queries": self.queries,
        }


@dataclass
class _ModelOption(Options):
    """A base of its own, since that puts `model` before `tasks` among the positional arguments."""

    model: "ModelName | Sequence[ModelName] | None" = option(
        "a name, a folder or a `WordVectors`, or a list of them (default: the bundled model)",
        object,
    )


@dataclass(kw_only=True)
class EvaluateOptions(TaskOptions, _ModelOption):
    typos: PathName | None = option(
        "your own file of a word or sentence as written and as meant a row", Path, metavar="FILE"
    )
    errors: str = option(
        "for misspellings, the kind to expect (default any)",
        default="any",
        choices=("any", "ocr", "typing"),
    )
    correct: bool = option(
        "score the bundled corrector on whole sentences, in place of the bundled word model",
        bool,
        False,
    )
    masked_lm: PathName | None = option(
        "for a corrector, a masked language model to judge doubtful places. It implies `correct`",
        object,
        metavar="NAME",
    )
    words: Iterable[str] | PathName | None = option(
        "for a corrector, terms that are right, as strings or a file. It implies `correct`", object
    )
    threshold: float | None = option(
        "for a corrector, the least confidence that an edit needs (default 0.65). "
        "It implies `correct`",
        float,
        range=(0, 1),
    )
    script: str | None = option(
        "of the test sets (default: the one that suits the model)",
        choices=("traditional", "simplified"),
    )
    revision: str | None = option("the Hub model's branch, tag or commit")

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.words, Iterator):  # each set needs them
            self.words = list(self.words)

    def own_lists(self) -> dict[str, PathName | None]:
        return super().own_lists() | {"typos": self.typos}

    @property
    def asks_for_corrector(self) -> bool:
        """Whether `correct` is set, or an option that only a corrector has."""
        settings = (self.masked_lm, self.words, self.threshold)
        return self.correct or any(setting is not None for setting in settings)
