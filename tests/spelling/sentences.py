"""Model-written sentences that the corrector's tests share."""

WRONG = "我因該早點睡。"
RIGHT = "我應該早點睡。"
# With two names that no other text has.
LINES = [
    "請把瀾汐閣的帳單交給會計。",
    "瀾汐閣今天晚上有演出，她的頭髮很長。",
    "我們明天到瀾汐閣開會，然後發表結果。",
    "醫生說苓蒲湯一天要喝兩次。",
    "這帖苓蒲湯的味道很苦。",
    "喝了苓蒲湯以後，他睡得很好。",
]
