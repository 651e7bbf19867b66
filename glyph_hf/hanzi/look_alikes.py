"""Which rare characters and kana a model reads as the characters that they look like."""

from collections.abc import Callable, Sequence

from glyph_hf.models.normalization import HAN_CHARACTER

from .characters import DATA_FOLDER, character_counts, is_everyday

# A rare character that a corpus uses so often is at home there, as 酯 is in chemistry.
_AT_HOME_FROM_COUNT = 100


def look_alikes_for(
    words: Sequence[str], counts: Sequence[int], fold: Callable[[str], str]
) -> dict[str, str]:
    """For each folded character of the longer words, what may be written in its place."""
    uses = character_counts(words, counts)
    at_home = [c for c, count in uses.items() if count >= _AT_HOME_FROM_COUNT and _is_rare_han(c)]
    without_those = dict.fromkeys(map(ord, at_home))
    in_longer_words = set(fold("".join(word for word in words if len(word) > 1)))
    lines = (DATA_FOLDER / "look-alikes.txt").read_text(encoding="utf-8").split()
    return {
        line[0]: line[1:].translate(without_those) for line in lines if line[0] in in_longer_words
    }


def _is_rare_han(character: str) -> bool:
    return bool(HAN_CHARACTER.match(character)) and not is_everyday(character)
