"""`glyph-hf analogy`."""

from dataclasses import dataclass

from glyph_hf.support.options import option

from .printing import print_scored
from .shared_options import QueryOptions


@dataclass(kw_only=True)
class AnalogyOptions(QueryOptions):
    a: str = option("such as 法國", required=True, positional=True, metavar="A")
    b: str = option("such as 巴黎", required=True, positional=True, metavar="B")
    c: str = option("such as 日本", required=True, positional=True, metavar="C")


def run(options: AnalogyOptions) -> None:
    answers = options.open_vectors().most_similar(
        positive=[options.b, options.c],
        negative=[options.a],
        topn=options.top,
        script=options.script,
    )
    print_scored(answers)
