"""The ranking model over characters."""

import pytest
import torch

from glyph_hf.training.objectives.cw import NgramScorer


@pytest.mark.parametrize("alpha", [0.0, 0.3, 1.0])
def test_ranking_loss_equals_its_formula(alpha):
    torch.manual_seed(0)
    scorer = NgramScorer(list("河海松柏A"), dim=4, window=1)
    radical_of = {0: 84, 1: 84, 2: 74, 3: 74}  # water and tree; A and the padding have none
    ngrams = torch.tensor([[0, 1, 2], [5, 3, 4], [0, 0, 1]])
    wrong_middles = torch.tensor([3, 0, 2])

    def score(ngram):
        return scorer.score(scorer.hidden(scorer.vectors(ngram).flatten()).clamp(-1, 1))[0]

    expected = 0
    for true, middle in zip(ngrams, wrong_middles, strict=True):
        corrupted = torch.stack([true[0], middle, true[2]])
        expected += alpha * max(0, 1 - score(true) + score(corrupted))
        for character in torch.cat([true, corrupted]).tolist():
            if character in radical_of:
                logits = scorer.radical(scorer.vectors.weight[character])
                expected -= (1 - alpha) * logits.log_softmax(0)[radical_of[character]]
    assert scorer(ngrams, wrong_middles, alpha).item() == pytest.approx(expected.item(), 1e-5)
