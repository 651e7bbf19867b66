"""The GPU tests, then each backend's speed and quality beside the CPU kernel's.

It needs only `speed.segmented.txt.gz` and `upstream/ray1007/` of the benchmark data: 10 MB.
"""

import subprocess
import sys

import torch
from common import ROOT, WORK, mean_rho, print_table, speed_options, timed_training

from glyph_hf.vectors.stored import StoredModel

EPOCHS = 10


def main() -> None:
    if not torch.cuda.is_available():
        raise SystemExit("this benchmark needs an NVIDIA GPU")
    tests = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-m", "", "tests/training/word2vec/test_gpu.py"],
        cwd=ROOT,
    )
    rows, cpu_rate = [], 0.0
    for arch in ("skipgram", "glyphvec"):
        for backend in ("cpu", "triton", "torch"):
            options = speed_options() | {
                "arch": arch,
                "backend": backend,
                "output_dir": WORK / "gpu",
            }
            timed_training(**options, epochs=1)  # to compile the kernel
            spent = timed_training(**options, epochs=EPOCHS)[1]
            model = StoredModel.load(WORK / "gpu")
            rate = model.record["corpus"]["size"] * EPOCHS / spent
            cpu_rate = rate if backend == "cpu" else cpu_rate
            rows.append([arch, backend, f"{rate:,.0f}", f"{rate / cpu_rate:.1f}x", mean_rho(model)])
    print_table(
        [torch.cuda.get_device_name(), "Backend", "Words/s", "To the CPU", "Mean rho"], rows
    )
    raise SystemExit(tests.returncode)


if __name__ == "__main__":
    main()
