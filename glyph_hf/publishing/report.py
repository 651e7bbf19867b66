"""One self-contained HTML file with the paper's figures for one or more models."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Template
from PIL import Image
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from glyph_hf.evaluation.model_names import differences, labels
from glyph_hf.evaluation.published_scores import PUBLISHED
from glyph_hf.evaluation.sets import SETS
from glyph_hf.evaluation.significance import compare_models
from glyph_hf.evaluation.tasks import Selection, evaluate_words
from glyph_hf.hanzi.characters import character_counts, radicals
from glyph_hf.hanzi.fonts import FontChain
from glyph_hf.hanzi.glyph_features import load_encoder, locate_encoder
from glyph_hf.models.drawing import SIDE
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.extras import require
from glyph_hf.support.linear_algebra import principal_axes, unit
from glyph_hf.support.quantizing import quantize
from glyph_hf.support.writing import writing
from glyph_hf.vectors.loading import open_model
from glyph_hf.vectors.stored import StoredModel

from .cards import command_line

_SEARCHABLE_WORDS = 10_000
_SEARCH_DIM = 128
_MAPPED_CHARACTERS = 700
_MAP_CELLS = (54, 33)
_RECONSTRUCTED = 16
_FALLBACK_CHARACTERS = "江河湖海松柏杉柳鯉鯊鰻鮭銀銅鐵錫說講談論"
_GENERATOR = '<meta name="generator" content="glyph-hf">'


def _png(bitmaps: np.ndarray) -> str:
    """The bitmaps side by side as ink on nothing, in a data URL."""
    image = Image.fromarray(np.hstack(list(bitmaps)))
    file = io.BytesIO()
    Image.merge("LA", [Image.new("L", image.size), image]).save(file, "png", optimize=True)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def _search_data(model: StoredModel) -> dict[str, Any]:
    vectors = unit(model.words[:_SEARCHABLE_WORDS])
    vectors = unit(vectors @ principal_axes(vectors, _SEARCH_DIM).T)
    packed = quantize(vectors).codes.tobytes()
    return {
        "words": model.lexicon.vocabulary.words[: len(vectors)],
        "vectors": base64.b64encode(packed).decode(),
    }


def _common_characters(model: StoredModel, fonts: FontChain) -> list[str]:
    vocabulary = model.lexicon.vocabulary
    counts = character_counts(vocabulary.words, vocabulary.counts)
    drawable = [c for c, _ in counts.most_common() if c in radicals() and c in fonts]
    chosen = drawable if len(drawable) > 3 else [c for c in _FALLBACK_CHARACTERS if c in fonts]
    return chosen[: 4 * _MAPPED_CHARACTERS]


def _layout(vectors: np.ndarray) -> list[list[float]]:
    """t-SNE in the unit square. Each point moves to a cell of its own, so no glyphs overlap."""
    manifold = require("sklearn.manifold", "report")
    tsne = manifold.TSNE(perplexity=min(20, (len(vectors) - 1) / 3), init="random", random_state=0)
    points = tsne.fit_transform(unit(vectors)).astype(np.float64)
    points = (points - points.min(0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    cells, last = np.array(list(np.ndindex(_MAP_CELLS))), np.array(_MAP_CELLS) - 1
    _, taken = linear_sum_assignment(cdist(points * last, cells, "sqeuclidean"))
    return (cells[taken] / last).round(4).tolist()


def _glyph_figures(
    models: dict[str, StoredModel], fonts: FontChain, encoder: Path
) -> dict[str, Any]:
    import torch

    common = _common_characters(next(iter(models.values())), fonts)
    characters = common[:: -(-len(common) // _MAPPED_CHARACTERS)]
    bitmaps = fonts.draw(characters)
    with torch.inference_mode():
        output = load_encoder(encoder)(torch.from_numpy(bitmaps) / 255)
    maps = {"glyph features": dict(enumerate(_layout(output.pooler_output.numpy())))}
    for name, model in models.items():
        found = {i: v for i, c in enumerate(characters) if (v := model.vector(c)) is not None}
        if len(found) > 3:
            places = _layout(np.array(list(found.values())))
            maps[f"vectors of {name}"] = dict(zip(found, places, strict=True))
    shown = slice(None, None, -(-len(characters) // _RECONSTRUCTED))
    rebuilt = (output.reconstruction[shown].clamp(0, 1) * 255).byte().numpy()
    return {
        "side": SIDE,
        "characters": characters,
        "sheet": [_png(bitmaps[start : start + 100]) for start in range(0, len(bitmaps), 100)],
        "maps": list(maps.items()),
        "originals": _png(bitmaps[shown]),
        "rebuilt": _png(rebuilt),
    }


def _scores(model: StoredModel, selections: Sequence[Selection], oov: str) -> dict[str, Any]:
    """By set, with the paper's analogies followed by their three kinds."""
    scores = {}
    for selection in selections:
        for task, result in evaluate_words(model, selection, oov).items():
            scores[f"your {task}" if task in selection.lists else task] = result
            if task == "analogy":
                scores |= {kind: r for kind, r in result["sections"].items() if r["used"]}
    return scores


def write_report(
    names: Sequence[str | Path | None],
    output: Path,
    fonts: Sequence[str | Path],
    glyph_model: str | Path | None,
    oov: str,
    selection: Selection,
) -> None:
    require("sklearn.manifold", "report")
    is_report = output.is_file() and _GENERATOR.encode() in output.read_bytes()[:1000]
    if (output.is_dir() or output.is_file()) and not is_report:
        raise GlyphError(f"{output} exists and is not an earlier report; choose another `output`")
    chain, encoder = FontChain(fonts), locate_encoder(glyph_model)
    opened = [open_model(name, encoding=selection.encoding) for name in names]
    records = [model.record for model in opened]
    models = dict(zip(labels(names, records), opened, strict=True))
    joins_published = selection.lists and not selection.tasks
    selections = [Selection(), selection] if joins_published else [selection]
    scores = {name: _scores(model, selections, oov) for name, model in models.items()}
    tasks = list(dict.fromkeys(task for results in scores.values() for task in results))
    similarity = [task for task in tasks if task in SETS and SETS[task].kind == "pairs"]
    pairs = Selection(default=similarity)
    first, *others = models
    data = {
        "loss": [[name, model.record.get("loss", [])] for name, model in models.items()],
        "search": [[name, _search_data(model)] for name, model in models.items()],
        "glyphs": _glyph_figures(models, chain, encoder),
    }
    comparisons = {
        name: compare_models(models[first], models[name], pairs, oov, moved=5) for name in others
    }
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    page = Template(template, autoescape=True).render(
        models=models,
        scores=scores,
        tasks=tasks,
        published=PUBLISHED,
        oov=oov,
        differences=dict(zip(models, differences(records), strict=True)),
        command_line=command_line,
        first=first,
        comparisons=comparisons,
        data=data,
    )
    with writing(output) as draft:
        draft.write_text(page, encoding="utf-8")
