"""How often a search finds one article among real laws, and one cell of a long table."""

import random
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import DATA, print_table, run_parts
from search_sets import LAWS

from glyph_hf import SearchIndex
from glyph_hf.hanzi.numerals import in_digits

ARTICLE = re.compile(r"^\W*第([一二三四五六七八九十百千零]+)条\W", re.MULTILINE)
TITLE = re.compile(r"^# 中华人民共和国(\w+)", re.MULTILINE)
ARTICLE_QUERIES = 500
TABLE_ROWS = 120
COLUMNS = "基本工资", "住房补贴", "年假天数", "出差标准"


class Article(NamedTuple):
    law: str
    numerals: str
    file_name: str


def is_first(index: SearchIndex, query: str, article: Article) -> bool:
    place = index.search(query, topn=1)[0].metadata
    is_in_its_law = Path(place["source"]).name == article.file_name
    return is_in_its_law and f"第{article.numerals}条" in place["heading"]


def articles() -> None:
    """The Civil Code's files have the names of its books, and never its own."""
    named = []
    civil_code = []
    for path in sorted(LAWS.glob("*.md")):
        text = path.read_text(encoding="utf-8")
        title = TITLE.search(text)
        for numerals in ARTICLE.findall(text):
            if path.name.startswith("civil-code"):
                civil_code.append(Article("民法典", numerals, path.name))
            elif title:
                named.append(Article(title[1], numerals, path.name))

    index = SearchIndex.from_documents(LAWS)
    rows = []
    for name, all_articles in (("Laws with a title", named), ("The Civil Code", civil_code)):
        shares = []
        for written in (in_digits, str):
            found = [
                is_first(index, f"{article.law}第{written(article.numerals)}条", article)
                for article in random.Random(0).sample(all_articles, ARTICLE_QUERIES)
            ]
            shares.append(f"{np.mean(found):.1%}")
        rows.append([name, *shares])
    print_table(["", "In digits", "In numerals"], rows)


def tables() -> None:
    """A table of districts with made-up figures, among the laws."""
    chance = random.Random(0)
    districts = (DATA / "lists" / "districts.txt").read_text(encoding="utf-8").split()
    names = chance.sample(districts, TABLE_ROWS)
    cells = [["地区", *COLUMNS], ["---"] * (1 + len(COLUMNS))]
    cells += [[name, *(str(chance.randrange(5, 9000)) for _ in COLUMNS)] for name in names]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "standards.md"
        path.write_text("".join(f"| {' | '.join(row)} |\n" for row in cells), encoding="utf-8")
        index = SearchIndex.from_documents([path, LAWS])

    found = []
    for name in names:
        for column in COLUMNS:
            passage = index.search(f"{name}的{column}", topn=1)[0].passage
            found.append(name in passage and column in passage)
    print_table(["Queries", "The first hit has both"], [[len(found), f"{np.mean(found):.1%}"]])


if __name__ == "__main__":
    run_parts(__doc__, {part.__name__: part for part in (articles, tables)})
