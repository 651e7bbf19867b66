"""`glyph-hf discover`."""

from dataclasses import dataclass

from glyph_hf.jobs.discover import DiscoverOptions, discover
from glyph_hf.support.options import as_keywords

from .shared_options import top_option


@dataclass(kw_only=True)
class DiscoverCommandOptions(DiscoverOptions):
    top: int = top_option("how many words to print (default all)", None)


def run(options: DiscoverCommandOptions) -> None:
    for word, count in discover(**as_keywords(options)):
        print(word, count)
