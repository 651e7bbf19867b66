"""The fine-tuned models and unfinished runs that are stored with a format's fixtures."""

import torch
from helpers import FIXTURES
from transformers import (
    AutoModelForSequenceClassification,
    AutoModelForTokenClassification,
    AutoTokenizer,
)

HEADS = {
    "classifier": AutoModelForSequenceClassification,
    "tagger": AutoModelForTokenClassification,
}
TEXTS = ["醫生在醫院開藥", "医生 WiFi 鱧魚 5G 學校"]
PHONE = "0912345671"  # in the raw text, where 0.3.0 took it for a word


def logits(folder):
    batch = AutoTokenizer.from_pretrained(folder)(TEXTS, padding=True, return_tensors="pt")
    with torch.inference_mode():
        return HEADS[folder.name].from_pretrained(folder)(**batch).logits


def run_commands(folder):
    """Each without its output folder. The text is raw, in both scripts, and has new words."""
    text = ["--corpus", FIXTURES / "raw.txt", "--threads", 1]
    train = ["train", *text, "--no-evaluation", "--subsample", 0]
    return {
        "raw": [*train, "--dim", 4, "--user-dict", FIXTURES / "terms.txt"],
        "continued": [*train, "--init-from", folder / "words", "--segmenter", "rjieba"],
        "glove": ["train", *text, "--no-evaluation", "--arch", "glove", "--dim", 4],
        "adapt": ["adapt", *text, "--model", folder / "int8", "--epochs", 3],
    }
