"""Trains the bundled corrector's network, which guesses each character from its neighbours.

    python scripts/train_cloze_network.py --data ../shared/data --output runs/cloze.npz

`glyph_hf/spelling/language/cloze.py` describes the network, and runs it without torch.
"""

import argparse
import sys
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from corrector_text import READINGS, training_lines
from torch import nn
from torch.nn import functional
from torch.optim.lr_scheduler import LambdaLR

from glyph_hf.hanzi.confusions import ERROR_MODELS, Alphabet
from glyph_hf.models.normalization import code_points
from glyph_hf.spelling.language.cloze import (
    FIRST_STEPS,
    MIXING_LAYERS,
    NORM_EPSILON,
    STEPS_BACK,
    ClozeNetwork,
)
from glyph_hf.spelling.language.language_model import open_language_model
from glyph_hf.spelling.language.symbols import read_symbols

FIRST_TABLE = "google-bert/bert-base-chinese"
AXES_FROM = 4000  # the commonest symbols, whose rows give that table's main axes

SYMBOLS = 6000
TABLE_WIDTH = 160
SIDE_WIDTH = 192
MIXING_WIDTH = 512

ROWS = 32  # in a batch
ROW_LENGTH = 128
CLASSES = 1536  # that each step's softmax is taken over
MISSPELT_SHARE = 0.015  # of the neighbours, since errors come in pairs
SLIPS_PER_SYMBOL = 32
WARMUP_STEPS = 50
DECAY_SLOPE = 1.4  # the learning rate is level until 1 / this of the steps are left
SAVE_EVERY = 100  # steps


class Gate(nn.Module):
    """A SwiGLU layer, which adds nothing at first."""

    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.up = nn.Linear(inputs, 2 * hidden, bias=False)
        self.down = nn.Linear(hidden, outputs, bias=False)
        nn.init.zeros_(self.down.weight)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        gate, value = self.up(inputs).chunk(2, -1)
        return self.down(functional.silu(gate) * value)


def normalized(states: torch.Tensor) -> torch.Tensor:
    return functional.rms_norm(states, states.shape[-1:], eps=NORM_EPSILON)


def earlier(states: torch.Tensor, steps: int) -> torch.Tensor:
    return functional.pad(states, (0, 0, steps, 0))[:, :-steps]


class Side(nn.Module):
    """Reads the symbols before each place."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(len(FIRST_STEPS) * TABLE_WIDTH, SIDE_WIDTH, bias=False)
        self.layers = nn.ModuleList(
            Gate(2 * SIDE_WIDTH, SIDE_WIDTH, SIDE_WIDTH) for _ in STEPS_BACK
        )

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        states = self.first(torch.cat([earlier(rows, steps) for steps in FIRST_STEPS], -1))
        for steps, layer in zip(STEPS_BACK, self.layers, strict=True):
            plain = normalized(states)
            states = states + layer(torch.cat([plain, earlier(plain, steps)], -1))
        return states


class Network(nn.Module):
    def __init__(self, table: torch.Tensor, frequencies: torch.Tensor) -> None:
        super().__init__()
        self.table = nn.Parameter(table)
        self.bias = nn.Parameter(frequencies.log())
        self.left = Side()
        self.right = Side()
        width = 2 * SIDE_WIDTH
        self.mixing = nn.ModuleList(Gate(width, MIXING_WIDTH, width) for _ in range(MIXING_LAYERS))
        self.last = nn.Linear(width, TABLE_WIDTH, bias=False)
        nn.init.zeros_(self.last.weight)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        states = torch.cat([self.left(rows), self.right(rows.flip(1)).flip(1)], -1)
        for layer in self.mixing:
            states = states + layer(normalized(states))
        return self.last(normalized(states)) * rows.shape[-1] ** -0.5


def shuffled_text(data: Path, random: np.random.Generator) -> str:
    """As symbols. A fraction of a reading is the chance that a line is read once more."""
    lines = []
    for name, readings in READINGS.items():
        for line in training_lines(data / name):
            lines += [line] * int(readings + random.random())
    return read_symbols("\n".join(lines[i] for i in random.permutation(len(lines)))).text


def first_table(symbols: str) -> torch.Tensor:
    """The main axes of BERT's table, since BERT has met rare characters far more often."""
    from transformers import AutoModelForMaskedLM, AutoTokenizer

    tokens = AutoTokenizer.from_pretrained(FIRST_TABLE).convert_tokens_to_ids(list(symbols))
    bert = AutoModelForMaskedLM.from_pretrained(FIRST_TABLE)
    rows = bert.get_input_embeddings().weight.detach()[tokens]
    rows = rows - rows[:AXES_FROM].mean(0)
    axes = torch.linalg.svd(rows[:AXES_FROM], full_matrices=False).Vh[:TABLE_WIDTH]
    return normalized(rows @ axes.T)


def likely_slips(symbols: str, frequencies: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """For each symbol, some draws of what may be written in its place."""
    chances = np.exp(-Alphabet(symbols).costs(symbols, ERROR_MODELS["any"])) * frequencies**0.5
    np.fill_diagonal(chances, 0)
    slips = np.array(
        [random.choice(len(row), SLIPS_PER_SYMBOL, p=row / row.sum()) for row in chances]
    )
    marks = [number for number, symbol in enumerate(symbols) if symbol.isascii()]
    slips[marks] = np.array(marks)[:, None]  # a mark stays as it is
    return slips


def numbered(text: str, symbols: str) -> np.ndarray:
    """Each of the text's symbols as its number, or as 0 if it has none."""
    number_of_point = np.zeros(sys.maxunicode + 1, np.int16)
    number_of_point[code_points(symbols)] = np.arange(len(symbols))
    return number_of_point[code_points(text)]


def in_batches(numbers: np.ndarray, limit: int | None, random: np.random.Generator) -> np.ndarray:
    row_count = len(numbers) // ROW_LENGTH
    rows = numbers[: row_count * ROW_LENGTH].reshape(row_count, ROW_LENGTH)
    steps = min(len(numbers), limit or len(numbers)) // (ROWS * ROW_LENGTH)
    return random.permutation(rows)[: steps * ROWS].reshape(steps, ROWS, ROW_LENGTH)


def misspelt(batch: np.ndarray, slips: np.ndarray, random: np.random.Generator) -> np.ndarray:
    slipped = slips[batch, random.integers(SLIPS_PER_SYMBOL, size=batch.shape)]
    return np.where(random.random(batch.shape) < MISSPELT_SHARE, slipped, batch)


class SampledClasses(NamedTuple):
    numbers: np.ndarray  # sorted
    chances: np.ndarray  # that each had of being sampled, which its logit is corrected by


def sample_classes(
    batch: np.ndarray, frequencies: np.ndarray, random: np.random.Generator
) -> SampledClasses:
    """For a sampled softmax: the batch's own symbols, and others at random."""
    is_absent = np.bincount(batch.ravel(), minlength=len(frequencies)) == 0
    present_first = np.argsort(is_absent + random.random(len(frequencies)))
    numbers = np.sort(present_first[:CLASSES])

    chance_if_absent = (CLASSES - (~is_absent).sum()) / is_absent.sum()
    chance_of_absence = np.exp(-frequencies[numbers] * batch.size)
    return SampledClasses(numbers, 1 - (1 - chance_if_absent) * chance_of_absence)


def optimizers_for(network: Network) -> list[torch.optim.Optimizer]:
    layers = [values for name, values in network.named_parameters() if name.endswith("weight")]
    return [
        torch.optim.Muon(layers, lr=2e-3, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam([network.table, network.bias], lr=6e-3, betas=(0.9, 0.99), fused=True),
    ]


def stored_weights(earlier: ClozeNetwork) -> dict[str, torch.Tensor]:
    tensors = earlier.tensors
    scaled = [name for name in tensors if f"{name}.scales" in tensors]
    weights = {name: tensors[name] * tensors[f"{name}.scales"] for name in scaled}
    weights["bias"] = tensors["bias"]
    return {name: torch.tensor(values) for name, values in weights.items()}


def train(data: Path, output: Path, limit: int | None, init_from: str | None) -> None:
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    text = shuffled_text(data, random)
    earlier = open_language_model(init_from).network if init_from else None
    if earlier:
        symbols = earlier.symbols
    else:
        symbols = "\0" + "".join(symbol for symbol, _ in Counter(text).most_common(SYMBOLS - 1))
    numbers = numbered(text, symbols)
    frequencies = (np.bincount(numbers, minlength=len(symbols)) + 1) / len(numbers)
    slips = likely_slips(symbols, frequencies, random)
    batches = in_batches(numbers, limit, random)
    steps = len(batches)

    def share_of_rate(step: int) -> float:
        return min((step + 1) / WARMUP_STEPS, 1, DECAY_SLOPE * (1 - step / steps))

    network = Network(first_table(symbols), torch.tensor(frequencies).float())
    if earlier:
        network.load_state_dict(stored_weights(earlier))
    optimizers = optimizers_for(network)
    schedules = [LambdaLR(optimizer, share_of_rate) for optimizer in optimizers]

    @torch.compile
    def cross_entropy(
        written: torch.Tensor, classes: torch.Tensor, biases: torch.Tensor, meant: torch.Tensor
    ) -> torch.Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            logits = network(written).flatten(0, 1) @ classes.T
        return functional.cross_entropy(logits.float() + biases, meant)

    started = time.time()
    losses = []
    for step, batch in enumerate(batches, 1):
        written = misspelt(batch, slips, random)
        classes = sample_classes(batch, frequencies, random)
        loss = cross_entropy(
            written=functional.embedding(torch.tensor(written), network.table),
            classes=network.table[classes.numbers],
            biases=network.bias[classes.numbers] - torch.tensor(classes.chances).log().float(),
            meant=torch.tensor(np.searchsorted(classes.numbers, batch.ravel())),
        )
        loss.backward()
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()

        losses.append(loss.item())
        if step % SAVE_EVERY == 0 or step == steps:
            recent_loss = np.mean(losses[-SAVE_EVERY:])
            print(f"{step}/{steps} {recent_loss:.3f} {time.time() - started:.0f} s")
            weights = {name: value.numpy() for name, value in network.state_dict().items()}
            np.savez(output, symbols=code_points(symbols), **weights)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--limit", type=int, help="the most symbols to learn from")
    parser.add_argument("--init-from", help="a corrector whose network goes on learning")
    train(**vars(parser.parse_args()))
