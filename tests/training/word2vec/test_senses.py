"""The cluster modes, in which a character has several vectors."""

import pytest
from helpers import TOPICS, plant_corpus, topic_gap

from glyph_hf import WordVectors
from glyph_hf.training.options import CLUSTER_MODES
from glyph_hf.training.word2vec.objective import Word2VecObjective


@pytest.mark.parametrize("mode", CLUSTER_MODES)
def test_a_character_with_two_senses_splits(train, tmp_path, monkeypatch, mode):
    topics = [[*TOPICS[0], "花醫", "花藥"], [*TOPICS[2], "花鐵", "花銀"], TOPICS[1]]
    networks = []
    finish = Word2VecObjective.result

    def keep_the_network(objective):
        networks.append(objective.network)
        return finish(objective)

    monkeypatch.setattr(Word2VecObjective, "result", keep_the_network)
    corpus = plant_corpus(tmp_path / "a.txt", topics, lines=2000)
    vectors = WordVectors.from_pretrained(train("skipgram+cwe", char_mode=mode, corpus=corpus))
    [network] = networks

    def first_sense(word):
        first_character = network.inputs.start[vectors.index_to_key.index(word)] + 1
        return network.senses.picks[first_character].argmax()

    assert first_sense("花醫") == first_sense("花藥") != first_sense("花鐵") == first_sense("花銀")
    assert topic_gap(vectors, topics) > 0.2
