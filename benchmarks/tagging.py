"""Parts of speech on UD Chinese GSD, with the manual's recipe for `Trainer`."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np
from common import WORK, print_table
from datasets import Dataset
from transformers import (
    AutoModelForTokenClassification,
    AutoTokenizer,
    DataCollatorForTokenClassification,
    Trainer,
    TrainingArguments,
    set_seed,
)

import glyph_hf
from glyph_hf.evaluation.downloads import fetch
from glyph_hf.evaluation.sets import ud_gsd_file

Tagged = list[list[tuple[str, str]]]


def sentences(split: str) -> Tagged:
    blocks = fetch(ud_gsd_file(split)).read_text(encoding="utf-8").strip().split("\n\n")
    rows = ([line.split("\t") for line in block.split("\n") if line[0] != "#"] for block in blocks)
    return [[(cells[1], cells[3]) for cells in own] for own in rows]


def commonest_tags(train: Tagged, test: Tagged) -> list[str]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for word, tag in (pair for own in train for pair in own):
        counts[word][tag] += 1
    return [(counts[word].most_common(1) or [("NOUN", 0)])[0][0] for own in test for word, _ in own]


def tagged(train: Tagged, test: Tagged) -> list[str]:
    set_seed(0)
    name, tags = glyph_hf.bundled_model(), sorted({tag for own in train for _, tag in own})
    tokenizer = AutoTokenizer.from_pretrained(name)
    tagger = AutoModelForTokenClassification.from_pretrained(name, id2label=dict(enumerate(tags)))
    tagger.base_model.requires_grad_(False)

    def dataset(some: Tagged) -> Any:
        inputs = tokenizer([[word for word, _ in own] for own in some], is_split_into_words=True)
        labels = [[tags.index(tag) for _, tag in own] for own in some]
        return Dataset.from_dict({**inputs, "labels": labels})

    arguments = TrainingArguments(
        str(WORK / "tagger"),
        learning_rate=0.003,
        num_train_epochs=8,
        per_device_train_batch_size=32,
        save_strategy="no",
        disable_tqdm=True,
    )
    trainer = Trainer(
        tagger, arguments, DataCollatorForTokenClassification(tokenizer), dataset(train)
    )
    trainer.train()
    logits, labels, _ = trainer.predict(dataset(test))
    return [tags[number] for number in np.argmax(logits, -1)[labels != -100]]


def main() -> None:
    train, test = sentences("train"), sentences("test")
    seen = {word for own in train for word, _ in own}
    words, gold = np.array([pair for own in test for pair in own]).T
    unseen, rows = np.array([word not in seen for word in words]), []
    for name, way in ("The bundled model", tagged), ("Each word's commonest tag", commonest_tags):
        right = gold == way(train, test)
        rows.append([name, float(right.mean()), float(right[unseen].mean())])
    print_table(["Accuracy", f"All {len(gold):,} words", f"{unseen.sum():,} not in training"], rows)


if __name__ == "__main__":
    main()
