"""One vector a text: the bundled model, `adapt`, and the speed of `encode`."""

import os
import subprocess
import sys
import tempfile
from functools import cache, partial
from typing import Any

import numpy as np
from common import DATA, TEACHER, WIDE, WORK, corpus_lines, print_table, run_parts, seconds

import glyph_hf
from glyph_hf import WordVectors
from glyph_hf.compiled.segmenter import CompiledSegmenter
from glyph_hf.evaluation.metrics import spearman
from glyph_hf.evaluation.scoring import ratings
from glyph_hf.evaluation.sets import SETS
from glyph_hf.evaluation.text_scoring import Encode, by_cosine, query_scores, sentence_cosines
from glyph_hf.evaluation.text_sets import sentence_pairs
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.io.sources import FileReader
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.vectors.loading import open_model

RETRIEVAL = ("cmrc2018", "drcd", "odsqa", "capretrieval")
NAMES = ("CMRC dev", "DRCD dev", "ODSQA", "CapRetrieval*", "STS-B")


def text_scores(encode: Encode) -> list[float]:
    pairs = SETS["stsb"].items()
    found = [query_scores(by_cosine(encode), SETS[task].items()).mean() for task in RETRIEVAL]
    found.append(spearman(sentence_cosines(encode, pairs), [pair.score for pair in pairs]))
    return [100 * float(score) for score in found]


def passages_of(*tasks: str) -> list[str]:
    return list(dict.fromkeys(item.passage for task in tasks for item in SETS[task].items()))


def adapted(passages: list[str]) -> WordVectors:
    return glyph_hf.adapt(texts=passages, output_dir=WORK / "adapted", overwrite=True)


def quality() -> None:
    models = {
        "bundled": WordVectors.from_pretrained(),
        "adapted to CMRC's and DRCD's passages": adapted(passages_of("cmrc2018", "drcd")),
    }
    print_table(
        ["", *NAMES], [[name, *text_scores(model.encode)] for name, model in models.items()]
    )


@cache
def transformer_encoder() -> Any:
    """The teacher. It remembers each text, since several sets share their passages."""
    from sentence_transformers import SentenceTransformer

    model: Any = SentenceTransformer(TEACHER)
    encode, known = model.encode, dict[str, Any]()

    def remembering(inputs: list[str], **options: Any) -> np.ndarray:
        new = [text for text in dict.fromkeys(inputs) if text not in known]
        known.update(zip(new, encode(new, **options), strict=True))
        return np.array([known[text] for text in inputs])

    model.encode = remembering
    return model


def teacher() -> None:
    """In simplified characters, which it reads best."""
    model = transformer_encoder()
    found = text_scores(lambda texts: model.encode(list(map(dictionary_key, texts))))
    print_table(["", *NAMES], [["teacher", *found]])


def added_later() -> None:
    """Half of DRCD's passages are adapted to, and all of them are searched."""
    items, passages = SETS["drcd"].items(), passages_of("drcd")
    early = set(np.random.default_rng(0).permutation(passages)[: len(passages) // 2].tolist())
    halves = [
        [item._replace(score=item.score * ((item.passage in early) == seen)) for item in items]
        for seen in (True, False)
    ]
    models = {"bundled": WordVectors.from_pretrained(), "adapted": adapted(sorted(early))}
    rows = [
        [
            name,
            *(100 * float(query_scores(by_cosine(model.encode), half).mean()) for half in halves),
        ]
        for name, model in models.items()
    ]
    print_table(["Questions on passages", "Adapted to", "Added later"], rows)


def short_texts() -> None:
    """Short pairs after adapting with no labels. LCQMC's even lines are those to report."""
    pairs = {
        "STS-B": SETS["stsb"].items(),
        "LCQMC": sentence_pairs(DATA / "upstream/zejunwang1/CSTS/LCQMC/dev.txt")[1::2],
    }

    def row(name: str, model: WordVectors) -> list[object]:
        rhos = [
            spearman(sentence_cosines(model.encode, items), ratings(items))
            for items in pairs.values()
        ]
        return [name, *(100 * float(rho) for rho in rhos)]

    corpora = {"CMRC's and DRCD's passages": passages_of("cmrc2018", "drcd")}
    for name, items in pairs.items():
        corpora[f"{name}'s own texts"] = [text for pair in items for text in pair[:2]]
    rows = [row("nothing", WordVectors.from_pretrained())]
    rows += [row(name, adapted(texts)) for name, texts in corpora.items()]
    print_table(["Adapted to", *pairs], rows)


def adapting() -> None:
    path = WORK / "passages.txt"
    path.write_text("\n".join(" ".join(p.split()) for p in passages_of("drcd")), encoding="utf-8")
    command = [sys.executable, "-m", "glyph_hf", "adapt", "--overwrite", f"--corpus={path}"]
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | {"GLYPH_HF_CACHE": empty}
        command.append(f"--output-dir={WORK / 'adapted'}")
        spent = seconds(partial(subprocess.run, command, check=True, env=environment))
    print_table(["Passages", "Whole command, s"], [[len(passages_of("drcd")), spent]])


def encoding() -> None:
    """model2vec runs this model's own export, with no truncation. Both first read another text."""
    from model2vec import StaticModel

    WordVectors.from_pretrained().export(WORK / "static", "sentence-transformers", overwrite=True)
    static = partial(StaticModel.from_pretrained(WORK / "static").encode, max_length=None)
    another_text = corpus_lines("taiwan-md")[:5000]
    static(another_text)

    def one_turn(texts: list[str]) -> list[float]:
        encode = WordVectors.from_pretrained().encode  # afresh, so that it has not met them
        encode(another_text)
        return [seconds(partial(encode, texts)), seconds(partial(static, texts))]

    rows = []
    for name in ("drcd", "president-press"):
        texts = corpus_lines(name)[:30_000]
        ours, theirs = np.median([one_turn(texts) for _ in range(5)], axis=0)
        count = sum(map(len, texts))
        rows.append([name, f"{count:,}", f"{count / ours:,.0f}", f"{theirs / ours:.1f}x"])
    print_table(["", "Characters", "A second", "Times model2vec"], rows)


def cutting() -> None:
    """The compiled segmenter beside rjieba, on every line of the wide corpus."""
    compiled = CompiledSegmenter(open_model(None).lexicon.segmenter)
    characters = 0
    differences = 0
    for block in FileReader().source(WIDE).texts():
        text = compiled.normalize(block)
        expected = np.cumsum([0, *map(len, Segmenter.tokens(compiled, text))])
        characters += len(text)
        differences += len(np.setxor1d(compiled.cut(text).edges, expected))
    print_table(
        ["Characters", "Cuts that differ from rjieba's"], [[f"{characters:,}", differences]]
    )


if __name__ == "__main__":
    parts = (quality, teacher, added_later, short_texts, adapting, encoding, cutting)
    run_parts(__doc__, {part.__name__: part for part in parts})
