"""How the fixtures of each format were made, and how what they give is measured."""

import numpy as np
from helpers import FIXTURES

from glyph_hf import WordVectors
from glyph_hf.models.storage import FORMAT_VERSION

FORMAT_FOLDERS = [FIXTURES / f"format-{version}" for version in range(1, FORMAT_VERSION + 1)]
# The class in transformers that loads each fine-tuned model.
HEADS = {
    "classifier": "AutoModelForSequenceClassification",
    "tagger": "AutoModelForTokenClassification",
}
TEXT = "醫生鱧藥"
TEXTS = ["醫生在醫院開藥", "医生 WiFi 鱧魚 5G 學校"]
PHONE = "0912345671"  # in the raw text, where 0.3.0 took it for a word


def load(auto_class, folder, **options):
    """It imports transformers, which the tests of checkpoints do without."""
    import transformers

    return getattr(transformers, auto_class).from_pretrained(folder, **options)


def tokenized(folder, texts):
    return load("AutoTokenizer", folder)(texts, padding=True, return_tensors="pt")


def outputs(folder):
    """What a model gives for `TEXT`, or the glyph encoder for a diagonal line."""
    import torch

    model = load("AutoModel", folder)
    if folder.name == "glyphs":
        return model(torch.eye(60)[None]).reconstruction[0, :4, :4].detach()
    output = model(**tokenized(folder, TEXT))
    per_token = output.logits if folder.name == "segmenter" else output.last_hidden_state
    return per_token[0].detach()


def text_outputs(folder):
    """The vectors of `TEXTS` from NumPy, and below them those from transformers."""
    pooled = load("AutoModel", folder)(**tokenized(folder, TEXTS)).pooler_output
    return np.vstack([WordVectors.from_pretrained(folder).encode(TEXTS), pooled.detach().numpy()])


def logits(folder):
    return load(HEADS[folder.name], folder)(**tokenized(folder, TEXTS)).logits.detach()


# The commands of the unfinished runs, as `helpers.words_of` takes them, without an output folder.


def resumable_command(folder):
    options = "--arch skipgram --dim 4 --min-count 1 --subsample 0 --segmenter whitespace"
    return ["train", options, "--epochs 20 --corpus", folder / "corpus.txt"]


def default_command():
    """On a text in both scripts, with words whose conversion has changed between releases."""
    options = "--dim 4 --min-count 1 --subsample 0 --epochs 20 --no-evaluation"
    return ["train", options, "--corpus", FIXTURES / "mixed.txt"]


def run_commands(folder):
    """The text is raw, in both scripts, and has new words."""
    text = ["--corpus", FIXTURES / "raw.txt", "--threads 1"]
    train = ["train", *text, "--no-evaluation"]
    return {
        "raw": [*train, "--subsample 0 --dim 4 --user-dict", FIXTURES / "terms.txt"],
        "continued": [*train, "--subsample 0 --segmenter rjieba --init-from", folder / "words"],
        "glove": [*train, "--arch glove --dim 4"],
        "adapt": ["adapt", *text, "--epochs 3 --model", folder / "int8"],
    }
