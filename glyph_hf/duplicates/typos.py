"""Whether two texts are the same but for a few slips."""

from rapidfuzz.distance import Hamming

from glyph_hf.spelling.slips import is_slip

CHARACTERS_PER_TYPO = 12  # a text may have one typo, and one more for each so many


def differ_only_in_typos(first: str, second: str) -> bool:
    if len(first) != len(second):
        return False
    most = 1 + len(first) // CHARACTERS_PER_TYPO
    if Hamming.distance(first, second, score_cutoff=most) > most:
        return False
    return all(is_slip(first, second, edit.src_pos) for edit in Hamming.editops(first, second))
