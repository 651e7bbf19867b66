"""The settings at the top of a Markdown file, and those of them that say what it is about.

Only their words are wanted, so they are not parsed: many a title with a colon is not valid YAML.
"""

import re
from typing import NamedTuple

# YAML between lines of ---, or TOML between lines of +++.
FRONT_MATTER = re.compile(
    r"\s*(?:---[ \t]*\n(?=(?:#.*\n)*[\w\"'-]+ *:)(?s:.*?)\n(?:---|\.\.\.)"
    r"|\+\+\+[ \t]*\n(?s:.*?)\n\+\+\+)[ \t]*$",
    re.MULTILINE,
)
_TITLE = re.compile(r"""^title *[:=] *["']?(.*?)["']? *$""", re.MULTILINE | re.IGNORECASE)
_TAGS = re.compile(
    r"^(?:tags?|alias(?:es)?|keywords?|categor(?:y|ies)) *[:=]"
    r"(.*(?:\n(?:[ \t].*|- .*|$))*)",  # a list goes on in the lines below
    re.MULTILINE | re.IGNORECASE,
)
_LIST_MARKUP = re.compile(r"""^[ \t]*- |[\[\]"',]""", re.MULTILINE)


class FrontMatter(NamedTuple):
    title: str
    tags: str  # the words of its tags, aliases, keywords and categories
    body: str  # the file with blank lines in the front matter's place, so that line numbers hold


def read_front_matter(markdown: str) -> FrontMatter:
    found = FRONT_MATTER.match(markdown)
    if not found:
        return FrontMatter(title="", tags="", body=markdown)
    settings = found[0]
    title = _TITLE.search(settings)
    tags = _LIST_MARKUP.sub(" ", "\n".join(_TAGS.findall(settings))).split()
    return FrontMatter(
        title=title[1] if title else "",
        tags=", ".join(dict.fromkeys(tags)),
        body="\n" * settings.count("\n") + markdown[found.end() :],
    )
