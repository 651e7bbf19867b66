"""Each backend's speed and quality on one GPU, beside the CPU kernel, within ten minutes."""

import torch
from common import CORPUS, WORK, mean_rho, print_table, scores, timed_training

from glyph_hf.vectors.stored import StoredModel

# The torch backend is the slowest, and its single epoch is matched by one on the CPU.
RUNS = (("cpu", 5), ("triton", 5), ("cpu", 1), ("torch", 1))


def main() -> None:
    if not torch.cuda.is_available():
        raise SystemExit("this benchmark needs an NVIDIA GPU")
    shared = {"arch": "skipgram+cwe+ctxg", "output_dir": WORK / "gpu"}
    timed_training(**shared, backend="triton", dim=300)  # on the sample, to compile the kernel
    rows, cpu_rate = [], 0.0
    for backend, epochs in RUNS:
        spent = timed_training(**shared, corpus=CORPUS, backend=backend, epochs=epochs)[1]
        model = StoredModel.load(WORK / "gpu")
        rate = model.record["corpus"]["size"] * epochs / spent
        cpu_rate = rate if backend == "cpu" else cpu_rate
        quality = mean_rho(model), scores(model, ["analogy"], "drop")["analogy"]
        rows.append([backend, epochs, f"{rate:,.0f}", f"{rate / cpu_rate:.1f}x", *quality])
    header = [
        torch.cuda.get_device_name(),
        "Epochs",
        "Words/s",
        "To the CPU",
        "Mean rho",
        "Analogy",
    ]
    print_table(header, rows)


if __name__ == "__main__":
    main()
