"""Whether every difference between two texts is harmless."""

from functools import lru_cache

from . import edits
from .bodies import SHORTEST_BODY, Article, differences_around_a_body
from .boilerplate import name_other_days
from .content import Content
from .details import differ_in_a_detail
from .punctuation import without_breaks
from .typos import differ_only_in_typos
from .wording import Text

_CACHED_TEXTS = 1 << 12
_FARTHEST_MOVE = 8  # characters; a pause of each text that are so near are one that has moved


class Judge:
    """It remembers the texts that it read last, since one is often compared with many."""

    def __init__(self) -> None:
        self._content = lru_cache(_CACHED_TEXTS)(Content)
        self.article = lru_cache(_CACHED_TEXTS)(Article.of)

    def differences(self, first: Text, second: Text, allow_typos: bool = True) -> list[str] | None:
        """Which kinds of typo and boilerplate set them apart; None if they are no copies.

        The list is empty if they differ only in script, numbers' forms, punctuation or filler.
        """
        kinds = self._differences_in_words(first, second, allow_typos)
        if kinds is None or self.conflict(first, second):
            return None
        return kinds

    def conflict(self, first: Text, second: Text) -> bool:
        """Whether two copies of a text differ in a day, a mark or a form that has a meaning."""
        first_content = self._content(first.marked)
        second_content = self._content(second.marked)
        if first_content.text != second_content.text and _are_long(first_content, second_content):
            first_article = self.article(first.written)
            second_article = self.article(second.written)
            if name_other_days(first_article.days, second_article.days):
                return True
            first_content = first_article.body
            second_content = second_article.body
        return (
            first_content.bare_questions != second_content.bare_questions
            or _has_a_moved_pause(first_content, second_content)
            or differ_in_a_detail(first.written, second.written)
        )

    def _differences_in_words(
        self, first: Text, second: Text, allow_typos: bool
    ) -> list[str] | None:
        first_content = self._content(first.marked)
        second_content = self._content(second.marked)
        if first_content.text == second_content.text:
            return []
        # What counts as filler depends on the breaks, so the same words may lose different ones.
        if without_breaks(first.marked) == without_breaks(second.marked):
            return []
        if allow_typos and differ_only_in_typos(first_content.text, second_content.text):
            return ["typo"]
        if not _are_long(first_content, second_content):
            return None
        articles = self.article(first.written), self.article(second.written)
        return differences_around_a_body(*articles, allow_typos=allow_typos)


def _are_long(first: Content, second: Content) -> bool:
    return min(len(first.text), len(second.text)) >= SHORTEST_BODY


def _has_a_moved_pause(first: Content, second: Content) -> bool:
    """A comma more or less leaves the sense, but 我同意，他不同意 is not 我同意他，不同意."""
    if first.pauses == second.pauses:
        return False
    # A header shifts all that follows it, so every position here is one in the second text.
    body = max(edits.shared_blocks(first.text, second.text), key=lambda block: block.size)
    first_pauses = {pause + body.b - body.a for pause in first.pauses}
    only_in_second = second.pauses - first_pauses
    for pause in first_pauses - second.pauses:
        is_in_the_body = body.b < pause < body.b + body.size
        nearby = range(pause - _FARTHEST_MOVE, pause + _FARTHEST_MOVE + 1)
        if is_in_the_body and not only_in_second.isdisjoint(nearby):
            return True
    return False
