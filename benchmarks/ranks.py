"""Several ranks and the torch backend beside one process."""

import json
import os
import subprocess
import sys
from contextlib import nullcontext
from statistics import median
from typing import Any
from unittest import mock

from common import WORK, mean_rho, print_table, run_parts, speed_options, timed_training

from glyph_hf.vectors.stored import StoredModel

ARCH = "skipgram+cwe+ctxg"
FOLDER = WORK / "ranks"


def train(**options: Any) -> float:
    return timed_training(arch=ARCH, output_dir=FOLDER, **speed_options(), **options)[1]


def quality() -> list[object]:
    model = StoredModel.load(FOLDER)
    return [mean_rho(model, "compose"), f"{model.record['loss'][-1][1]:.3f}"]


def as_rank(rule: str) -> None:
    count = int(os.environ["WORLD_SIZE"])
    others = {"sum": lambda total, _: total, "mean": lambda total, _: total / count}
    replaced = mock.patch("glyph_hf.training.run.shared_table.combined_change", others.get(rule))
    with replaced if rule in others else nullcontext():
        spent = train(threads=1)
    if os.environ["RANK"] == "0":
        print(json.dumps(spent))


def launch(count: int, rule: str) -> float | None:
    """The seconds of training, or None if it diverged."""
    launcher = f"-m accelerate.commands.launch --multi_gpu --num_processes {count}".split()
    local = {"ACCELERATE_USE_CPU": "1", "CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": "lo"}
    done = subprocess.run(
        [sys.executable, *launcher, __file__, rule],
        env=os.environ | local,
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
    shares = []
    for _ in range(3):
        alone = train(threads=2)
        rows = [["1 process, 2 threads", *quality(), None]]
        shares.append(alone / (launch(2, "ours") or float("nan")))
    rows.append(["2 ranks, 1 thread each", *quality(), f"{median(shares):.0%}"])
    print_table(["", "Mean rho", "Last loss", "Speed"], rows)


def rules() -> None:
    rows = [
        [rule, *(quality() if launch(4, rule) else ["diverged", None])]
        for rule in ("ours", "sum", "mean")
    ]
    print_table(["4 ranks", "Mean rho", "Last loss"], rows)


def backends() -> None:
    rows = []
    for backend in ("cpu", "torch"):
        train(backend=backend, epochs=2)
        rows.append([backend, *quality()])
    print_table(["2 epochs", "Mean rho", "Last loss"], rows)


if __name__ == "__main__" and "RANK" in os.environ:
    as_rank(sys.argv[1])
elif __name__ == "__main__":
    run_parts(__doc__, {part.__name__: part for part in (speed, rules, backends)})
