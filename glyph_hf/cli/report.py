"""`glyph-hf report`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from glyph_hf.evaluation.options import TaskOptions
from glyph_hf.support.inert_text import one_line
from glyph_hf.support.options import option

from .shared_options import MODEL_HELP


@dataclass(kw_only=True)
class ReportOptions(TaskOptions):
    model: Sequence[str] = option(
        f"each {MODEL_HELP} (default: the bundled model)", default=(), many=True
    )
    output: Path = option("default: report.html", Path, "report.html")
    font: Sequence[str] = option(
        "to draw glyphs with (default: Noto Sans CJK)", default=(), many=True
    )
    glyph_model: str | None = option(
        "the encoder to reconstruct them with (default: the bundled one)"
    )


def run(options: ReportOptions) -> None:
    from glyph_hf.evaluation.tasks import Selection
    from glyph_hf.publishing.report import write_report

    write_report(
        options.model or [None],
        options.output,
        fonts=options.font,
        glyph_model=options.glyph_model,
        oov=options.oov,
        selection=Selection.of(options),
    )
    print(one_line(options.output))
