"""Su and Lee's results, on twelve times this project's benchmark text, unknown words dropped."""

_COLUMNS = ("wordsim240", "wordsim296", "simlex999", "capital", "city", "family", "job_place")
_ROWS = {
    "cbow": (0.5203, 0.5550, 0.3330, 0.8006, 0.7200, 0.4228, 0.3100),
    "cbow+cwe": (0.4914, 0.5553, 0.3471, 0.7858, 0.5829, 0.4743, 0.2667),
    "cbow+cwe+mge": (0.3767, 0.2962, 0.2762, 0.0384, 0.0114, 0.1287, 0.0433),
    "cbow+cwe+ctxg": (0.4982, 0.5549, 0.3538, 0.7888, 0.5771, 0.4963, 0.2917),
    "cbow+cwe+targ": (0.5038, 0.5503, 0.3493, 0.7858, 0.5829, 0.5184, 0.2817),
    "skipgram": (0.5922, 0.5876, 0.3663, 0.7962, 0.8971, 0.4779, 0.2317),
    "skipgram+cwe": (0.5916, 0.5936, 0.3668, 0.7932, 0.8686, 0.5404, 0.2000),
    "skipgram+cwe+ctxg": (0.5886, 0.5856, 0.3686, 0.7932, 0.8686, 0.5662, 0.2000),
    "rnn-skipgram": (0.3414, 0.3698, 0.2464, 0.0000, 0.0057, 0.0368),
    "rnn-glove": (0.2963, 0.1563, 0.1010, 0.0281, 0.0057, 0.0184),
}
_ANALOGY_QUESTIONS = {"capital": 677, "city": 175, "family": 272}


def _by_task(row: tuple[float, ...]) -> dict[str, float]:
    """With the accuracy on all of the analogies, where the paper gives it by section."""
    scores = dict(zip(_COLUMNS, row, strict=False))  # the RNNs have no job_place
    right = sum(count * scores[section] for section, count in _ANALOGY_QUESTIONS.items())
    return scores | {"analogy": right / sum(_ANALOGY_QUESTIONS.values())}


PUBLISHED = {arch: _by_task(row) for arch, row in _ROWS.items()}
