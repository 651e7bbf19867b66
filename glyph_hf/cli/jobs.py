"""The commands that learn from a corpus. Their flags are the fields of an options class."""

from collections.abc import Callable
from typing import Any

import glyph_hf
from glyph_hf.support.inert_text import without_controls

from .arguments import Arguments, Parser, Run, add_choice, add_options, given_options

Show = Callable[[Any], None] | None


def _job(parser: Parser, name: str, options: Any, show: Show = None) -> Run:
    """Runs the function of `glyph_hf` by that name, and gives its result to `show`."""
    add_options(parser, options)

    def run(arguments: Arguments) -> None:
        result = getattr(glyph_hf, name)(**given_options(arguments))
        if show:
            show(result)

    return run


def _training(parser: Parser, name: str, options: str, show: Show = None) -> Run:
    from glyph_hf.training import options as classes

    return _job(parser, name, getattr(classes, options), show)


def train(parser: Parser) -> Run:
    return _training(parser, "train", "TrainOptions")


def distill(parser: Parser) -> Run:
    return _training(parser, "distill", "DistillOptions")


def train_glyphs(parser: Parser) -> Run:
    return _training(parser, "train_glyphs", "GlyphOptions")


def train_segmenter(parser: Parser) -> Run:
    return _training(parser, "train_segmenter", "SegmenterOptions")


def train_corrector(parser: Parser) -> Run:
    return _training(parser, "train_corrector", "CorrectorOptions")


def adapt(parser: Parser) -> Run:
    def show(vectors: Any) -> None:
        from glyph_hf.training.run.ranks import launched_rank

        line = "nDCG@10 on {count} {on}: before {before:.3f}, after {after:.3f}"
        if not launched_rank():
            print(line.format(**vectors._stored.record["check"]))

    return _training(parser, "adapt", "AdaptOptions", show)


def discover(parser: Parser) -> Run:
    from glyph_hf.jobs.discover import DiscoverOptions

    def show(rows: list[tuple[str, int]]) -> None:
        for word, count in rows:
            print(word, count)

    return _job(parser, "discover", DiscoverOptions, show)


def reproduce(parser: Parser) -> Run:
    from glyph_hf.papers.reproduce import PAPERS, ReproduceOptions

    def show(folder: Any) -> None:
        print(without_controls((folder / "tables.md").read_text(encoding="utf-8")), end="")

    add_choice(parser, "paper", " ".join(PAPERS), "Su and Lee 2017, or Sun et al. 2014")
    return _job(parser, "reproduce", ReproduceOptions, show)
