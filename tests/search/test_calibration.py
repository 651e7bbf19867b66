"""What makes a score mean the same for any query and any index."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf import SearchIndex
from glyph_hf.search.calibration import Circumstances, calibrated
from glyph_hf.search.scores import WITH_SENTENCE_ENCODER, WITH_WORD_MODEL

FAQ = [
    "遺失國民身分證應如何申請補發？",
    "犬貓走失時，飼主應如何協尋？",
    "大型廢棄家具如何清運？",
    "路燈故障應向何單位通報？",
    "育兒津貼的申請資格為何？",
    "住宅噪音應如何檢舉？",
]


@pytest.mark.parametrize("scoring", [WITH_WORD_MODEL, WITH_SENTENCE_ENCODER])
@given(st.builds(Circumstances, *[st.floats(-5, 5)] * len(Circumstances._fields)))
def test_a_better_match_scores_higher_in_any_circumstances(scoring, situation):
    scores = calibrated(np.linspace(0, 1.25, 20), situation, scoring.good_match)
    assert (np.diff(scores) > 0).all()
    assert scores[[0, -1]].tolist() == [0, 1]


def test_everyday_questions_pass_the_threshold_and_others_do_not(bundled):
    index = SearchIndex.from_texts(FAQ, bundled)
    everyday = ["身分證弄丟了怎麼辦", "我家的狗跑不見了要去哪裡找", "生了小孩可以領什麼補助"]
    others = ["紅燒肉怎麼做才好吃", "有什麼好看的科幻電影", "英文單字怎麼背比較快"]
    found = index.search(everyday + others, topn=1, threshold=0.5)
    assert [[hit.id for hit in hits] for hits in found] == [[0], [1], [4], [], [], []]


def test_an_index_without_any_of_the_models_words_still_scores(small):
    (hit,) = SearchIndex.from_texts(["zzqx 😭"], small).search("zzqx", threshold=0.5)
    assert hit.id == 0
