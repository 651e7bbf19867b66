"""Words that people put around what they ask. The lists are model-written."""

# ruff: noqa: SIM905
GREETINGS = "你好 您好 大家好 不好意思 打扰 拜托 劳驾".split()
THANKS = "谢谢 感谢 多谢".split()
PARTICLES = "啊 呀 呢 吧 啦 嘛 哦 喔 噢 耶 欸 哈 咧 哇".split()
# They can be left out of a sentence without changing what it says.
PLEASANTRIES = GREETINGS + THANKS + PARTICLES + "请问 请教 想问 问问 问一下 一下 到底 究竟".split()
# What people put before a question, and what they put around it as a clause of its own.
OPENERS = """
    请问 请问各位 想请问 我想请问 想问 我想问 问一下 想问问 请教 想请教 我想知道 麻烦问一下
""".split()
ASIDES = """
    各位 各位大神 亲 急 急急急 很急 在线等 急在线等 求助 求解 求解答 求指教 非常感谢 十分感谢
""".split()
# Small words that stand for each other. The first of each is the usual one.
SAME_WORDS = """
    怎么/怎样/怎么样/如何/咋 为什么/为何/为啥 什么/啥/什么样 哪/哪里/哪儿 哪个/哪家 吗/么 没/没有
    可以/能/能够 是不是/是否 能不能/可不可以/能否/可否 想/想要 求/跪求/急求 你/您 这/这个 和/与
""".split()
# A sentence that has one of these is a question, with or without its mark.
INTERROGATIVES = "吗 么 哪 谁 何 几 多少 多久 是不是 能不能 有没".split()
# They make a sentence a question, and its answer seldom has them.
QUESTION_WORDS = """
    什么 甚么 啥 何 何谓 为何 为什么 为啥 干嘛 干吗 干什么 干啥 怎么 怎样 怎么样 怎么办 咋 咋办 如何
    哪 哪里 哪儿 哪边 哪个 哪些 哪家 何处 何时 时候 谁 多少 多久 吗 么
    是不是 有没有 能不能 会不会 可不可以 要不要 是否 能否 可否 可以 应该 该 需要 要
    我 我们 我家 你 您 你们 请 问 想 想要 知道 告诉 帮 帮忙 有人 大家 麻烦 的话 这样 那个 这个
""".split()
