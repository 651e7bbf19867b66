"""`discover` from start to end."""

from dataclasses import dataclass
from pathlib import Path

from glyph_hf.hanzi.characters import text_rules
from glyph_hf.io.reading_options import ReadingOptions
from glyph_hf.io.word_lists import listed_words
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.support.machine import usable_cores
from glyph_hf.support.options import PathName, option, takes
from glyph_hf.support.progress import logger
from glyph_hf.training.corpus.discovery import FEWEST_USES
from glyph_hf.training.corpus.encoding import WordRules, encode_corpus


@dataclass(kw_only=True)
class DiscoverOptions(ReadingOptions):
    top: int = option("how many words to give (default all)", int, range=(1, 10**9))
    min_count: int = option(
        "rarer words are left out (default 5)", int, default=FEWEST_USES, range=(2, 2**62)
    )
    user_dict: PathName = option("words that are known already, one a line", Path)
    threads: int = option("default: every core", int, range=(1, 1024))


@takes(DiscoverOptions)
def discover(options: DiscoverOptions) -> list[tuple[str, int]]:
    """Find the words of a text that the segmenter lacks, such as names and terms.

    Returns:
        `(word, count)` rows, the likeliest word first.

    Raises:
        GlyphError: An option or a file is not usable.
    """
    user_words = listed_words(options.user_dict, options.encoding)
    segmenter = Segmenter(text_rules(user_words=user_words, open_vocabulary=True))
    rules = WordRules(merge_scripts=True, discover_from=options.min_count, doubtful=True)
    threads = options.threads or usable_cores()
    corpus = encode_corpus(options.source(), segmenter, min_count=1, threads=threads, rules=rules)
    private = corpus.private_words(options.min_count)
    rows = [(word, count) for word, count in corpus.new_words.items() if word not in private]
    if not rows:
        logger.warning("no new word occurs often and freely enough; add text or lower `min_count`")
    return rows[: options.top]
