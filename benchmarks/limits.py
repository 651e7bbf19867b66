"""What bounds the training loop: the same work with one part taken away. One thread, when idle."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from common import print_table, run_parts, seconds
from speed import general_text
from threadpoolctl import threadpool_limits

from glyph_hf.hanzi.characters import default_segmenter, text_rules
from glyph_hf.hanzi.glyph_features import GlyphSource
from glyph_hf.io.sources import FileReader
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.support.jit import kernel
from glyph_hf.support.linear_algebra import aligned_rows
from glyph_hf.training.corpus.encoding import encode_corpus
from glyph_hf.training.inputs import TrainingInputs
from glyph_hf.training.options import TrainOptions
from glyph_hf.training.run.ranks import Ranks
from glyph_hf.training.word2vec.backends import cpu_kernel
from glyph_hf.training.word2vec.backends.base import Task
from glyph_hf.training.word2vec.backends.cpu_scratch import make_scratch
from glyph_hf.training.word2vec.backends.emitter import address
from glyph_hf.training.word2vec.backends.simd import add_row, prefetch_row
from glyph_hf.training.word2vec.objective import Word2VecObjective
from glyph_hf.training.word2vec.sampling import Draws, draw

SPANS = 2000
CACHED_WORDS = 256  # their rows take 0.6 MB
AHEAD = 4


def task_of(arch: str, text: Path) -> Task:
    options = TrainOptions(output_dir="unused", arch=arch, threads=1).resolved()
    corpus = encode_corpus(FileReader().source([text]), Segmenter(text_rules("whitespace")), 5, 1)
    inputs = TrainingInputs(options, corpus, default_segmenter(), Ranks(options))
    inputs.features = GlyphSource([], None).features()
    return Word2VecObjective(inputs).task


@kernel
def touch(table: np.ndarray, rows: np.ndarray) -> None:
    """Read and write each row, with one multiply-add where training has twelve or more."""
    for i in range(len(rows) - AHEAD):
        prefetch_row((address(table, np.int64(rows[i + AHEAD])), table.shape[1]))
        row = address(table, np.int64(rows[i]))
        add_row((row, 0.0, row, table.shape[1]))


def rows_used(task: Task, draws: Draws) -> np.ndarray:
    """Each word's input rows and its output row, and the negatives."""
    network = task.network
    inputs = network.inputs.matrix(network.inputs.forward, len(network.table))[draws.words].indices
    outputs = network.first_output + np.append(draws.words, draws.negatives)
    return np.random.default_rng(0).permutation(np.append(inputs, outputs))


def multiply_adds(task: Task, draws: Draws) -> float:
    """Those that the model needs. The kernel also works on pairs that are in no window."""
    pairs = int((draws.left + draws.right).sum())
    negatives = len(draws.words) * task.sampler.negatives
    rows = 3 * (len(draws.words) + negatives) + 2 * pairs if task.cbow else 3 * (pairs + negatives)
    return rows * task.network.table.shape[1]


def peak_rate() -> float:
    """Multiply-adds a second in BLAS's product of large matrices."""
    matrix = np.ones((2048, 2048), np.float32)
    with threadpool_limits(1):
        return len(matrix) ** 3 / seconds(lambda: matrix @ matrix, 5)


def limits() -> None:
    text, rows, peak = general_text(), [], peak_rate()
    for arch in ("skipgram", "glyphvec", "cbow"):
        task = task_of(arch, text)
        network, sampler = task.network, task.sampler
        draws = draw(task.spans.joined(range(SPANS)), sampler, 0)
        few = draws._replace(
            words=draws.words % CACHED_WORDS, negatives=draws.negatives % CACHED_WORDS
        )
        narrow = network._replace(table=aligned_rows(len(network.table), 16))
        train = cpu_kernel.train_cbow if task.cbow else cpu_kernel.train_skipgram
        settings = sampler.window, sampler.block, 0.01
        works: list[Callable[[], object]] = [
            partial(train, net, drawn, *settings, make_scratch(net, sampler))
            for net, drawn in ((network, draws), (network, few), (narrow, few))
        ]
        works.append(partial(touch, network.table, rows_used(task, draws)))
        times = [*(seconds(work, 3) for work in works), multiply_adds(task, draws) / peak]
        share = f"{max(times[-2:]) / times[0]:.0%}"
        rows.append([arch, *(round(1e9 * time / len(draws.words)) for time in times), share])
    header = ["As it runs", "Tables in the cache", "Width 16", "Loads alone", "Arithmetic alone"]
    print_table(["Nanoseconds for each kept word", *header, "Share of the limit"], rows)


if __name__ == "__main__":
    run_parts(__doc__, {"limits": limits})
