"""Trains the bundled corrector's network, which guesses each character from its neighbours.

    python scripts/train_cloze_network.py --data ../shared/data --output runs/cloze.npz

`glyph_hf/correction/sentences/cloze.py` describes the network, and runs it without torch.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from corrector_text import READINGS, training_lines
from torch import nn
from torch.nn import functional
from transformers import AutoModelForMaskedLM, AutoTokenizer

from glyph_hf.hanzi.confusions import ERROR_MODELS, Alphabet
from glyph_hf.models.normalization import code_points
from glyph_hf.spelling.language.cloze import FIRST_STEPS, MIXING_LAYERS, STEPS_BACK
from glyph_hf.spelling.language.symbols import read_symbols

FIRST_TABLE = "google-bert/bert-base-chinese"
SYMBOLS, TABLE_WIDTH, SIDE_WIDTH, MIXING_WIDTH = 6000, 160, 192, 512
ROWS, ROW_LENGTH = 32, 128
CLASSES = 1536  # that each step's softmax is taken over
MISSPELT_SHARE = 0.015  # of the neighbours, since errors come in pairs


class Gate(nn.Module):
    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.up = nn.Linear(inputs, 2 * hidden, bias=False)
        self.down = nn.Linear(hidden, outputs, bias=False)
        nn.init.zeros_(self.down.weight)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        gate, value = self.up(inputs).chunk(2, -1)
        return self.down(functional.silu(gate) * value)


def normalized(states: torch.Tensor) -> torch.Tensor:
    return functional.rms_norm(states, states.shape[-1:], eps=1e-6)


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
        self.table, self.bias = nn.Parameter(table), nn.Parameter(frequencies.log())
        self.left, self.right = Side(), Side()
        width = 2 * SIDE_WIDTH
        self.mixing = nn.ModuleList(Gate(width, MIXING_WIDTH, width) for _ in range(MIXING_LAYERS))
        self.last = nn.Linear(width, TABLE_WIDTH, bias=False)
        nn.init.zeros_(self.last.weight)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        states = torch.cat([self.left(rows), self.right(rows.flip(1)).flip(1)], -1)
        for layer in self.mixing:
            states = states + layer(normalized(states))
        return self.last(normalized(states)) * rows.shape[-1] ** -0.5


def stream(data: Path, random: np.random.Generator) -> str:
    lines = []
    for name, readings in READINGS.items():
        for line in training_lines(data / name):
            lines += [line] * int(readings + random.random())
    return read_symbols("\n".join(lines[i] for i in random.permutation(len(lines)))).text


def first_table(symbols: str) -> torch.Tensor:
    """The main axes of BERT's table, which has met rare characters far more often than we do."""
    table = AutoModelForMaskedLM.from_pretrained(FIRST_TABLE).get_input_embeddings().weight.detach()
    rows = table[AutoTokenizer.from_pretrained(FIRST_TABLE).convert_tokens_to_ids(list(symbols))]
    rows = rows - rows[:4000].mean(0)
    axes = torch.linalg.svd(rows[:4000], full_matrices=False).Vh[:TABLE_WIDTH]
    return normalized(rows @ axes.T)


def likely_slips(symbols: str, frequencies: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """For each symbol, some draws of what may be written in its place."""
    chances = np.exp(-Alphabet(symbols).costs(symbols, ERROR_MODELS["any"])) * frequencies**0.5
    np.fill_diagonal(chances, 0)
    slips = np.array([random.choice(len(row), 32, p=row / row.sum()) for row in chances])
    marks = [number for number, symbol in enumerate(symbols) if symbol.isascii()]
    slips[marks] = np.array(marks)[:, None]
    return slips


def train(data: Path, output: Path, limit: int | None) -> None:
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    text = stream(data, random)
    symbols = "\0" + "".join(symbol for symbol, _ in Counter(text).most_common(SYMBOLS - 1))
    numbers = np.zeros(0x110000, np.int16)
    numbers[code_points(symbols)] = np.arange(len(symbols))
    ids = numbers[code_points(text)]
    frequencies = np.bincount(ids) / len(ids)
    slips = likely_slips(symbols, frequencies, random)
    steps = min(len(ids), limit or len(ids)) // (ROWS * ROW_LENGTH)
    rows = ids[: len(ids) // ROW_LENGTH * ROW_LENGTH].reshape(-1, ROW_LENGTH)
    batches = random.permutation(rows)[: steps * ROWS].reshape(steps, ROWS, ROW_LENGTH)

    network = Network(first_table(symbols), torch.tensor(frequencies).float())
    layers = [p for name, p in network.named_parameters() if name.endswith("weight")]
    optimizers = [
        torch.optim.Muon(layers, 2e-3, 0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam([network.table, network.bias], 6e-3, (0.9, 0.99), fused=True),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(o, lambda s: min((s + 1) / 50, 1, 1.4 * (1 - s / steps)))
        for o in optimizers
    ]

    @torch.compile
    def surprise(
        written: torch.Tensor, classes: torch.Tensor, offsets: torch.Tensor, meant: torch.Tensor
    ) -> torch.Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            logits = network(written).flatten(0, 1) @ classes.T
        return functional.cross_entropy(logits.float() + offsets, meant)

    started, losses = time.time(), []
    for step, batch in enumerate(batches, 1):
        slipped = slips[batch, random.integers(slips.shape[1], size=batch.shape)]
        written = np.where(random.random(batch.shape) < MISSPELT_SHARE, slipped, batch)
        # A sampled softmax: the batch's own symbols and a few more, each weighted by its rarity.
        absent = np.bincount(batch.ravel(), minlength=len(symbols)) == 0
        classes = np.sort(np.argsort(absent + random.random(len(symbols)))[:CLASSES])
        extra = (CLASSES - (~absent).sum()) / absent.sum()
        chosen = 1 - (1 - extra) * np.exp(-frequencies[classes] * batch.size)
        loss = surprise(
            functional.embedding(torch.tensor(written), network.table),
            network.table[classes],
            network.bias[classes] - torch.tensor(chosen).log().float(),
            torch.tensor(np.searchsorted(classes, batch.ravel())),
        )
        loss.backward()
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        losses.append(loss.item())
        if step % 100 == 0 or step == steps:
            print(f"{step}/{steps} {np.mean(losses[-100:]):.3f} {time.time() - started:.0f} s")
            weights = {name: value.numpy() for name, value in network.state_dict().items()}
            np.savez(output, symbols=code_points(symbols), **weights)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--limit", type=int, help="the most symbols to learn from")
    train(**vars(parser.parse_args()))
