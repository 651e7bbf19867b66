import random

import pytest
from helpers import TOPICS

from glyph_hf import SearchIndex


@pytest.fixture(scope="session")
def made_up():
    """Makes texts of one to nine words, each text from one of the small model's topics."""

    def texts(count, seed=0):
        chance = random.Random(seed)
        return [
            "".join(chance.choices(chance.choice(TOPICS), k=chance.randint(1, 9)))
            for _ in range(count)
        ]

    return texts


@pytest.fixture
def saved(small, tmp_path):
    SearchIndex.from_texts(["醫生", "鯉魚"], small).save(tmp_path / "index")
    return tmp_path / "index"
