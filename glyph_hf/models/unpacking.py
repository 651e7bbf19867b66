"""Reading `char_ids` and `text_ids` in torch, with no branch on the data, so that it exports."""

from typing import NamedTuple

import torch
from torch import Tensor

from .word_inputs import FIRST_ID


class WordIds(NamedTuple):
    """Each id of a batch's unmasked words, in order, with where its word stands."""

    ids: Tensor
    texts: Tensor  # its row of the batch
    words: Tensor  # its word's place, with the batch's rows put end to end


def unpacked(packed: Tensor, mask: Tensor, is_word: Tensor) -> WordIds:
    """`packed` is laid out as `word_inputs.py` says. `is_word` is false for padding alone."""
    if packed.ndim != 2:
        raise ValueError("these inputs are from an earlier release; tokenize the texts again")
    if not torch.compiler.is_compiling() and not torch.equal((packed < 0).sum(1), is_word.sum(1)):
        raise ValueError(
            "`char_ids` or `text_ids` is not for these words; pass the tokenizer's outputs as they "
            "are, and shorten a text with its `truncation`"
        )
    # No step keeps the shape of `packed`, so an ONNX file that gives all its inputs' lengths one
    # name still runs.
    texts, columns = packed.nonzero(as_tuple=True)
    entries = packed[texts, columns].long()  # an empty batch arrives as floats
    word_ends = (entries < 0).long()
    (word_places,) = is_word.flatten().nonzero(as_tuple=True)
    words = word_places[word_ends.cumsum(0) - word_ends]
    ids = entries.abs() - FIRST_ID
    (kept,) = ((ids >= 0) & (mask.flatten()[words] > 0)).nonzero(as_tuple=True)
    return WordIds(ids[kept], texts[kept], words[kept])


def sums(values: Tensor, targets: Tensor, count: int) -> Tensor:
    """`count` totals, in float32. Each row of `values` is added to the one that `targets` names."""
    totals = torch.zeros(count, values.shape[1], device=values.device)
    # Not `index_add`, whose ONNX operator loses repeated targets when it runs on several threads.
    return totals.scatter_add(0, targets[:, None].expand_as(values), values.float())


def counts(targets: Tensor, count: int) -> Tensor:
    """How often each number below `count` is among `targets`, as a column."""
    return sums(torch.ones_like(targets)[:, None], targets, count)
