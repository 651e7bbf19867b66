"""The oracle for every backend: autograd for the gradients, then word2vec's update rule."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import logsigmoid

from glyph_hf.hanzi.character_table import CharacterTable
from glyph_hf.support.linear_algebra import aligned_rows
from glyph_hf.training.architectures import ARCHITECTURES, taking
from glyph_hf.training.corpus.numbering import BREAK
from glyph_hf.training.options import TrainOptions
from glyph_hf.training.word2vec.composition import Layout, Network, compose, make_senses
from glyph_hf.training.word2vec.sampling import Draws, Sampler, draw, make_sampler

WORD2VEC = taking("backend")
WORDS = ["醫生", "醫院", "魚", "鯉魚", "學生", "5G", "圖書館", "生生", "T恤", "金屬", "鋼鐵"]
DEVICE_BLOCK = 16


class Case(NamedTuple):
    network: Network
    draws: Draws
    sampler: Sampler


class Entry(NamedTuple):
    row: int
    forward: float
    update: float


def random_features(characters):
    characters = "".join(dict.fromkeys(characters))
    return CharacterTable(characters, np.random.default_rng(0).random((len(characters), 3)))


def entries_of_word(composition, word):
    return [
        Entry(int(composition.row[i]), float(composition.forward[i]), float(composition.update[i]))
        for i in range(composition.start[word], composition.start[word + 1])
    ]


def random_network(options, counts, dim, random):
    """Random rows, and a different rate for each word's own row and each output row."""
    features = random_features("".join(WORDS).replace("鯉", ""))  # one character has no glyph
    layout = Layout(WORDS, options, features)
    inputs, targets = compose(WORDS, counts, layout, options)
    table = aligned_rows(layout.row_count, dim)
    table[:, :dim] = random.normal(0, 1.5 / dim**0.5, (len(table), dim))
    rates = np.random.default_rng(1).uniform(0.3, 1.5, len(WORDS)).astype(np.float32)
    inputs.update[inputs.start[:-1]] *= rates[::-1]
    return Network(
        table=table,
        first_output=layout.first_output,
        inputs=inputs,
        targets=targets,
        senses=make_senses(layout, inputs, table.shape[1], growing=False),
        output_rates=rates,
    )


def make_case(arch, length, block, dim=21, window=3, negatives=5, largest_step=1e9, **options):
    """A network with random rows, and draws over `length` words in a few paragraphs."""
    options = TrainOptions(output_dir="unused", arch=arch, **options).resolved()
    random = np.random.default_rng(0)
    counts = np.arange(len(WORDS), 0, -1) * 30
    network = random_network(options, counts, dim, random)
    sampler = make_sampler(
        counts, subsample=0, window=window, negatives=negatives, block=block, spread=2
    )
    sampler = sampler._replace(largest_step=largest_step)
    words = random.integers(len(WORDS), size=length)
    ids = np.insert(words, range(7, length, 8), BREAK).astype(np.int32)
    draws = draw(ids, sampler, seed=0)
    if length == 4:  # one tile, whose exact result needs that no output row is updated twice
        draws = draws._replace(
            words=np.array([0, 3, 1, 7], np.int32),
            negatives=np.array([[2, 4, 5, 8, 9]], np.int32),
        )
    return Case(network, draws, sampler)


class ReferenceStep:
    """What training on a case does, if every prediction is made from the same table.

    It has the `change` to the table, the summed `loss` and the number of `predictions`.
    """

    def __init__(self, case, cbow, rate):
        self.network, self.draws, self.sampler = case
        self.rate = rate
        self.table = torch.tensor(self.network.table, dtype=torch.float64)
        self.change = torch.zeros_like(self.table)
        self.loss = 0.0
        self.predictions = 0
        # By a block's target or negative: its summed steps, and how far they move its scores.
        self.output_steps = defaultdict(float)
        self.output_movements = defaultdict(float)

        for position in range(len(self.draws.words)):
            self.train_word(position, cbow)
        self.update_outputs()

    def train_word(self, position, cbow):
        draws = self.draws
        window = range(position - draws.left[position], position + draws.right[position] + 1)
        neighbours = [neighbour for neighbour in window if neighbour != position]
        if not neighbours:
            return
        if cbow:
            entries = self.mean_of_inputs(neighbours)
            entries += entries_of_word(self.network.targets, draws.words[position])
            target_positions = [position]
        else:
            entries = self.mean_of_inputs([position])
            target_positions = neighbours
        hidden = sum(entry.forward * self.table[entry.row] for entry in entries)

        step = 0
        total_error = 0
        for target_position in target_positions:
            gradient, error = self.predict(hidden, target_position, position // self.sampler.block)
            step -= self.rate * gradient
            total_error += error
        step *= min(1, self.sampler.largest_step * total_error / step.square().sum())
        for entry in entries:
            self.change[entry.row] += entry.update * step

    def mean_of_inputs(self, positions):
        return [
            entry._replace(forward=entry.forward / len(positions))
            for position in positions
            for entry in entries_of_word(self.network.inputs, self.draws.words[position])
        ]

    def predict(self, hidden, target_position, block):
        """Returns the hidden vector's gradient, and the summed sizes of the scores' steps."""
        target = self.draws.words[target_position]
        slots = [("target", target_position)]
        words = [target]
        for k, negative in enumerate(self.draws.negatives[block]):
            if negative != target:
                slots.append(("negative", k))
                words.append(negative)

        hidden = hidden.clone().requires_grad_()
        outputs = self.table[self.network.first_output + torch.tensor(words)].requires_grad_()
        scores = outputs @ hidden
        scores.retain_grad()
        loss = -logsigmoid(scores[0]) - self.sampler.negative_share * logsigmoid(-scores[1:]).sum()
        loss.backward()
        self.loss += loss.item()
        self.predictions += 1

        errors = self.rate * scores.grad.abs()
        movements = errors * hidden.detach().square().sum()
        for i, (slot, word) in enumerate(zip(slots, words, strict=True)):
            self.output_steps[block, slot, word] -= self.rate * outputs.grad[i]
            self.output_movements[block, slot, word] += movements[i]
        return hidden.grad, errors.sum()

    def update_outputs(self):
        for (block, slot, word), step in self.output_steps.items():
            largest_rate = self.sampler.largest_step / self.output_movements[block, slot, word]
            rate = min(self.network.output_rates[word], largest_rate)
            self.change[self.network.first_output + word] += rate * step


def check_against_reference(train, arch, length, block, rate, tolerance, **options):
    """`train` updates the table, and returns the loss and the number of predictions."""
    case = make_case(arch, length, block, **options)
    cbow = ARCHITECTURES[arch].cbow
    before = case.network.table.copy()
    expected = ReferenceStep(case, cbow, rate)
    loss, predictions = train(case.network, case.draws, case.sampler, cbow)
    assert predictions == expected.predictions > 0
    np.testing.assert_allclose(loss, expected.loss, rtol=tolerance)
    change = expected.change.numpy()
    largest_error = tolerance * np.abs(change).max()
    np.testing.assert_allclose(case.network.table - before, change, atol=largest_error)


def check_device_kernel(
    train_blocks, arch, length, rate, tolerance, at_once=99, device="cpu", **options
):
    def on_device(arrays):
        # Triton takes no empty tensor.
        filled = [array if len(array) else np.zeros(1, array.dtype) for array in arrays]
        return arrays._make(torch.from_numpy(array).to(device) for array in filled)

    def train(network, draws, sampler, cbow):
        table = torch.tensor(network.table, device=device)
        moved = network._replace(
            table=table,
            inputs=on_device(network.inputs),
            targets=on_device(network.targets),
            output_rates=torch.from_numpy(network.output_rates).to(device),
        )
        blocks = torch.arange(len(draws.negatives), device=device)
        damping = torch.ones(len(table), device=device)
        draws = on_device(draws)
        totals = train_blocks(moved, draws, blocks, sampler, cbow, rate, damping, at_once)
        network.table[:] = table.cpu().numpy()
        return totals.tolist()

    check_against_reference(train, arch, length, DEVICE_BLOCK, rate, tolerance, **options)
