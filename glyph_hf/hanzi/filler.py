"""Words that people put around what they ask. The lists are model-written."""

# They can be left out of a sentence without changing what it says.
PLEASANTRIES = """
    请问 请教 想问 问问 问一下 不好意思 打扰 拜托 劳驾 谢谢 感谢 多谢 你好 您好 大家好
    一下 到底 究竟
    啊 呀 呢 吧 啦 嘛 哦 喔 噢 耶 欸 哈 咧 哇
""".split()  # noqa: SIM905
# They make a sentence a question, and its answer seldom has them.
QUESTION_WORDS = """
    什么 甚么 啥 何 何谓 为何 为什么 为啥 干嘛 干吗 干什么 干啥 怎么 怎样 怎么样 怎么办 咋 咋办 如何
    哪 哪里 哪儿 哪边 哪个 哪些 哪家 何处 何时 时候 谁 多少 多久 吗 么
    是不是 有没有 能不能 会不会 可不可以 要不要 是否 能否 可否 可以 应该 该 需要 要
    我 我们 我家 你 您 你们 请 问 想 想要 知道 告诉 帮 帮忙 有人 大家 麻烦 的话 这样 那个 这个
""".split()  # noqa: SIM905
