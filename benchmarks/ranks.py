"""Several ranks and the torch backend beside one process."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from statistics import mean, median
from typing import Any
from unittest import mock

from common import WORK, mean_rho, print_table, run_parts, speed_options, timed_training
from simulated_ranks import trained_by_ranks

from glyph_hf.jobs.train import training_inputs
from glyph_hf.training.inputs import TrainingInputs
from glyph_hf.training.options import TrainOptions
from glyph_hf.training.run import shared_table
from glyph_hf.training.run.checkpoints import Checkpoint
from glyph_hf.training.word2vec.backends import device
from glyph_hf.training.word2vec.backends.triton_kernel import BLOCK as TRITON_BLOCK
from glyph_hf.vectors.stored import StoredModel

ARCH = "skipgram+cwe+ctxg"
FOLDER = WORK / "ranks"
TURNS = 3
SEEDS = 3
DIM = 96  # so that 16 tables and the torch kernel fit a small machine
BLOCKS_ON_AN_H100 = 528


def train(**options: Any) -> float:
    """The seconds that the training loop took."""
    _, seconds, _ = timed_training(arch=ARCH, output_dir=FOLDER, **speed_options(), **options)
    return seconds


def quality() -> list[object]:
    """The mean rho and the last loss of the model that was trained last."""
    model = StoredModel.load(FOLDER)
    _, last_loss = model.record["loss"][-1]
    return [mean_rho(model, "compose"), f"{last_loss:.3f}"]


def as_rank(rule: str) -> None:
    """Train as one of the launched processes, which combine their changes by `rule`."""
    count = int(os.environ["WORLD_SIZE"])
    rules = {
        "ours": shared_table.combined_change,
        "sum": lambda total, _: total,
        "mean": lambda total, _: total / count,
    }
    with mock.patch.object(shared_table, "combined_change", rules[rule]):
        seconds = train(threads=1)
    if os.environ["RANK"] == "0":
        print(json.dumps(seconds))


def launch(count: int, rule: str) -> float | None:
    """The seconds of training, or None if it diverged."""
    launcher = f"-m accelerate.commands.launch --multi_gpu --num_processes {count}".split()
    on_local_cpu = {
        "ACCELERATE_USE_CPU": "1",
        "CUDA_VISIBLE_DEVICES": "",
        "GLOO_SOCKET_IFNAME": "lo",
    }
    done = subprocess.run(
        [sys.executable, *launcher, __file__, rule],
        env=os.environ | on_local_cpu,
        capture_output=True,
        text=True,
    )
    if "training diverged" in done.stderr:
        return None
    if done.returncode:
        raise subprocess.SubprocessError(done.stderr)
    return json.loads(done.stdout.splitlines()[-1])


def speed() -> None:
    """The two take turns. The speed is the median turn's, and the quality the last one's."""
    relative_speeds = []
    for _ in range(TURNS):
        seconds_alone = train(threads=2)
        quality_alone = quality()
        seconds_together = launch(2, "ours") or float("nan")
        relative_speeds.append(seconds_alone / seconds_together)
    rows = [
        ["1 process, 2 threads", *quality_alone, None],
        ["2 ranks, 1 thread each", *quality(), f"{median(relative_speeds):.0%}"],
    ]
    print_table(["", "Mean rho", "Last loss", "Speed"], rows)


def rules() -> None:
    rows: list[list[object]] = []
    for rule in ("ours", "sum", "mean"):
        if launch(4, rule) is None:
            rows.append([rule, "diverged", None])
        else:
            rows.append([rule, *quality()])
    print_table(["4 ranks", "Mean rho", "Last loss"], rows)


def on_hardware(train_on: Callable[[TrainingInputs], StoredModel], **options: Any) -> list[float]:
    """The default recipe's mean rho with each seed."""
    rhos = []
    for seed in range(SEEDS):
        given = TrainOptions(
            **speed_options(), **options, dim=DIM, seed=seed, threads=1, output_dir=FOLDER
        )
        rhos.append(mean_rho(train_on(training_inputs(given, Checkpoint(given))), "compose"))
    return rhos


def hardware() -> None:
    """Threads stand for ranks. The torch kernel stands for Triton's, with its blocks on an H100."""
    alone = partial(trained_by_ranks, count=1)
    rhos = {"1 process": on_hardware(alone)}
    for count in (8, 16):
        rhos[f"{count} ranks"] = on_hardware(partial(trained_by_ranks, count=count))
    with mock.patch.multiple(device, _TORCH_BLOCK=TRITON_BLOCK, _BLOCKS_ON_A_CPU=BLOCKS_ON_AN_H100):
        rhos["Triton's settings"] = on_hardware(alone, backend="torch")
    rows = [
        [name, *seeds, mean(seeds), mean(seeds) - mean(rhos["1 process"])]
        for name, seeds in rhos.items()
    ]
    print_table(["", *(f"Seed {seed}" for seed in range(SEEDS)), "Mean rho", "Difference"], rows)


if __name__ == "__main__" and "RANK" in os.environ:
    as_rank(sys.argv[1])
elif __name__ == "__main__":
    run_parts(__doc__, {part.__name__: part for part in (hardware, speed, rules)})
