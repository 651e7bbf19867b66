"""The oracle for every backend: autograd for the gradients, then word2vec's update rule."""

from collections import defaultdict

import numpy as np
import torch
from torch.nn.functional import logsigmoid

from glyph_hf.hanzi.character_table import CharacterTable
from glyph_hf.support.linear_algebra import aligned_rows
from glyph_hf.training.architectures import ARCHITECTURES, taking
from glyph_hf.training.options import TrainOptions
from glyph_hf.training.word2vec.composition import Layout, Network, compose, make_senses
from glyph_hf.training.word2vec.sampling import draw, make_sampler

WORD2VEC = taking("backend")
WORDS = ["醫生", "醫院", "魚", "鯉魚", "學生", "5G", "圖書館", "生生", "T恤", "金屬", "鋼鐵"]


def random_features(characters):
    characters = "".join(dict.fromkeys(characters))
    return CharacterTable(characters, np.random.default_rng(0).random((len(characters), 3)))


def make_case(arch, length, block, dim=21, window=3, negatives=5, largest_step=1e9, **options):
    """A network with random rows, and draws over `length` words in a few paragraphs."""
    options = TrainOptions(output_dir="unused", arch=arch, **options).resolved()
    random, counts = np.random.default_rng(0), np.arange(len(WORDS), 0, -1) * 30
    layout = Layout(WORDS, options, random_features("".join(WORDS).replace("鯉", "")))
    inputs, targets = compose(WORDS, counts, layout, options)
    table = aligned_rows(layout.row_count, dim)
    table[:, :dim] = random.normal(0, 1.5 / dim**0.5, (len(table), dim))
    senses = make_senses(layout, inputs, table.shape[1], growing=False)
    ids = np.insert(random.integers(len(WORDS), size=length), range(7, length, 8), -1).astype(
        np.int32
    )
    sampler = make_sampler(counts, 0, window, negatives, block, spread=2)
    sampler = sampler._replace(largest_step=largest_step)
    rates = np.random.default_rng(1).uniform(0.3, 1.5, len(WORDS)).astype(np.float32)
    inputs.update[inputs.start[:-1]] *= rates[::-1]
    network = Network(table, layout.first_output, inputs, targets, senses, rates)
    draws = draw(ids, sampler, 0)
    if length == 4:  # one tile, whose exact result needs that no output row is updated twice
        draws = draws._replace(
            words=np.array([0, 3, 1, 7], np.int32), negatives=np.array([[2, 4, 5, 8, 9]], np.int32)
        )
    return network, draws, sampler


def reference_step(network, draws, sampler, cbow, rate):
    """The change to the table, the loss and the number of predictions, all from the same table."""
    table = torch.tensor(network.table, dtype=torch.float64)
    change, total, predictions = torch.zeros_like(table), 0.0, 0
    # For each output of a block, and each position: its step, and how far that moves its scores.
    output_steps, moved = defaultdict(float), defaultdict(float)

    def entries(parts, word):
        span = slice(parts.start[word], parts.start[word + 1])
        return list(
            zip(
                parts.row[span].tolist(),
                parts.forward[span].tolist(),
                parts.update[span].tolist(),
                strict=True,
            )
        )

    for at, word in enumerate(draws.words):
        others = [i for i in range(at - draws.left[at], at + draws.right[at] + 1) if i != at]
        context = draws.words[others].tolist()
        step, errors, block = 0, defaultdict(float), at // sampler.block
        for sources, place in [(context, at)] if cbow else [([word], i) for i in others]:
            target = draws.words[place]
            if not sources:
                continue
            parts = [
                (r, f / len(sources), u)
                for source in sources
                for r, f, u in entries(network.inputs, source)
            ]
            parts += entries(network.targets, target)
            hidden = sum(forward * table[row] for row, forward, _ in parts).requires_grad_()
            noise = {-1 - k: n for k, n in enumerate(draws.negatives[block]) if n != target}
            rows = torch.tensor([target, *noise.values()]) + network.first_output
            outputs = table[rows].requires_grad_()
            scores = outputs @ hidden
            scores.retain_grad()
            loss = -logsigmoid(scores[0]) - sampler.negative_share * logsigmoid(-scores[1:]).sum()
            loss.backward()
            for i, slot in enumerate([place, *noise]):
                output_steps[block, slot, rows[i].item()] -= rate * outputs.grad[i]
                moved[block, slot] += rate * scores.grad[i].abs() * hidden.detach().square().sum()
                errors[slot] += rate * scores.grad[i].abs()
            step -= rate * hidden.grad
            total, predictions = total + loss.item(), predictions + 1
        if errors:
            step *= min(1, sampler.largest_step * sum(errors.values()) / step.square().sum())
            for row, _, update in parts:
                change[row] += update * step
    for (block, slot, row), step in output_steps.items():
        own_rate = network.output_rates[row - network.first_output]
        change[row] += min(own_rate, sampler.largest_step / moved[block, slot]) * step
    return change.numpy(), total, predictions


def check_against_reference(train, arch, length, block, rate, tolerance, **options):
    """`train` updates the table, and returns the loss and the number of predictions."""
    network, draws, sampler = make_case(arch, length, block, **options)
    cbow, before = ARCHITECTURES[arch].cbow, network.table.copy()
    change, loss, predictions = reference_step(network, draws, sampler, cbow, rate)
    found_loss, found_predictions = train(network, draws, sampler, cbow)
    assert found_predictions == predictions > 0
    np.testing.assert_allclose(found_loss, loss, rtol=tolerance)
    np.testing.assert_allclose(
        network.table - before, change, atol=tolerance * np.abs(change).max()
    )


def check_device_kernel(
    train_blocks, arch, length, rate, tolerance, at_once=99, device="cpu", **options
):
    def tensors(arrays):
        filled = (a if len(a) else np.zeros(1, a.dtype) for a in arrays)
        return type(arrays)(*(torch.from_numpy(a).to(device) for a in filled))

    def train(network, draws, sampler, cbow):
        table = torch.tensor(network.table, device=device)
        moved = network._replace(
            table=table,
            inputs=tensors(network.inputs),
            targets=tensors(network.targets),
            output_rates=torch.from_numpy(network.output_rates).to(device),
        )
        blocks = torch.arange(len(draws.negatives), device=device)
        damping = torch.ones(len(table), device=device)
        totals = train_blocks(moved, tensors(draws), blocks, sampler, cbow, rate, damping, at_once)
        network.table[:] = table.cpu().numpy()
        return totals.tolist()

    check_against_reference(train, arch, length, 16, rate, tolerance, **options)
