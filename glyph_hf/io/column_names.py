"""The words that people put at the head of a column, as patterns."""

import re

WORD_NAME = r"(words?|terms?|[詞词][語语彙汇]?|[單单][詞词])"
ID_NAME = r"|#|no\.?|i(nde|d)x|unnamed: 0|(.*[ _])?(id|code)|.{0,6}([編编序代][號号碼码])"
# Other words that head columns, by which a header is known when it lacks the wanted names.
USUAL_NAME = re.compile(
    rf"{ID_NAME}|({WORD_NAME}|char(acter)?|count|freq(uency)?|category|class|label|score|section"
    r"|question|answer|expected|target|text|[abcdw]|.{0,6}名[稱称]|[漢汉]?字元?|[類类][別别型]|分[類类]"
    r"|[詞词][頻频性]|.{0,4}([問问][題题句]?|答[案覆复]?|回[覆复答]))[ _]?[0-9a-d一二三四]?",
    re.IGNORECASE,
)
# Model-written. These are also found as values, so they count only in a row unlike those below it.
LIKELY_NAME = re.compile(
    r"(.*[ _])?(address|age|amount|author|brand|capital|city|company|cost|country|date|description"
    r"|district|drug|english|chinese|firm|gold|human|input|item|keyword|level|mean|medicine|name"
    r"|note|number|output|phone|pos|price|product|qty|quantity|rank|rating|region|remark|revenue"
    r"|sales|sentence|sim(ilarity)?|size|sku|source|spec|status|stock|tag|ticker|time|title|total"
    r"|type|unit|user|value|weight|year)s?[ _]?\d?"
    r"|(.{0,6}([數数量價价額额率度費费碼码號号齡龄]|[價价]格|[庫库]存|成本|[營营]收|收入|[資资]本|市值"
    r"|[權权]重|[評评得][分]|分值|成[績绩]|排名|名次|年份|日期|[時时][間间]|[電电][話话]|人口|面[積积]"
    r"|薪[資资水]|工[資资]|[頻频]次|等[級级]|[標标][籤签])"
    r"|公司|企[業业]|[廠厂]商|[機机][構构關关]|[單单]位|[學学]校|客[戶户]|股票|[藥药商產产][品名]|品[項项牌]"
    r"|[項项]目|姓名|名字|[簡简]稱|简称|地[址點点區区名]|城市|[縣县]市|[國国]家|[關关][鍵键][字詞词]"
    r"|[規规]格|[備备][註注])\s?([(（].*[)）])?",
    re.IGNORECASE,
)
# Model-written: what people write for a value that they lack.
NO_VALUE = re.compile(
    r"[未無无不暫暂待缺沒没免尚已停].{0,4}|面[議议]|[時时][價价]|[電电另]洽|保密|空白?"
    r"|n/?a|nan|none|null|nil|tb[acd]|unknown|missing|pending|free|un[a-z]+ed",
    re.IGNORECASE,
)


def is_id_name(cell: str) -> bool:
    """An empty cell counts, since that is what pandas writes above its index."""
    return bool(re.fullmatch(ID_NAME, cell, re.IGNORECASE))


def is_column_name(cell: str) -> bool:
    return bool(USUAL_NAME.fullmatch(cell) or LIKELY_NAME.fullmatch(cell))
