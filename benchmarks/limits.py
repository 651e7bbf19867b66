"""What bounds the training loop: the same work with one part taken away. One thread, when idle."""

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
from glyph_hf.training.word2vec.backends.cpu import MOST_SPANS_PER_CALL, CpuBackend
from glyph_hf.training.word2vec.backends.cpu_scratch import make_scratch
from glyph_hf.training.word2vec.backends.emitter import address
from glyph_hf.training.word2vec.backends.simd import add_row, prefetch_row
from glyph_hf.training.word2vec.composition import Network
from glyph_hf.training.word2vec.objective import Word2VecObjective
from glyph_hf.training.word2vec.sampling import Draws, draw

SPANS = 2000
CACHED_WORDS = 256  # their rows take 0.6 MB
NARROW_WIDTH = 16
ROWS_AHEAD = 4  # how early a row is prefetched
REPEATS = 3


def task_of(arch: str, text: Path) -> Task:
    options = TrainOptions(output_dir="unused", arch=arch, threads=1).resolved()
    source = FileReader().source([text])
    corpus = encode_corpus(source, Segmenter(text_rules("whitespace")), min_count=5, threads=1)
    features = GlyphSource([], None).features()
    inputs = TrainingInputs(options, corpus, default_segmenter(), Ranks(options), features=features)
    return Word2VecObjective(inputs).task


def training_seconds(task: Task, network: Network, draws: Draws) -> float:
    train = cpu_kernel.train_cbow if task.cbow else cpu_kernel.train_skipgram
    sampler = task.sampler
    rate = 0.01
    scratch = make_scratch(network, sampler)
    work = partial(train, network, draws, sampler.window, sampler.block, rate, scratch)
    return seconds(work, REPEATS)


@kernel
def touch(table: np.ndarray, rows: np.ndarray) -> None:
    """Read and write each row, with one multiply-add where training has twelve or more."""
    width = table.shape[1]
    for i in range(len(rows) - ROWS_AHEAD):
        prefetch_row(address(table, np.int64(rows[i + ROWS_AHEAD])), width)
        row = address(table, np.int64(rows[i]))
        add_row(target=row, scale=0.0, source=row, width=width)


def rows_used(network: Network, draws: Draws) -> np.ndarray:
    """Each word's input rows and its output row, and the negatives, shuffled."""
    rows_by_word = network.inputs.matrix(network.inputs.forward, len(network.table))
    inputs = rows_by_word[draws.words].indices
    outputs = network.first_output + np.append(draws.words, draws.negatives)
    return np.random.default_rng(0).permutation(np.append(inputs, outputs))


def multiply_adds(task: Task, draws: Draws) -> float:
    """Those that the model needs. The kernel also works on pairs that are in no window."""
    pairs = int((draws.left + draws.right).sum())
    negatives = len(draws.words) * task.sampler.negatives
    # A score takes three products of rows: its own, and a step for each of its two vectors.
    # CBOW also sums each window, and sends the gradient back to it.
    scores = (len(draws.words) if task.cbow else pairs) + negatives
    window_products = 2 * pairs if task.cbow else 0
    return (3 * scores + window_products) * task.network.table.shape[1]


def peak_rate() -> float:
    """Multiply-adds a second in BLAS's product of large matrices."""
    matrix = np.ones((2048, 2048), np.float32)
    with threadpool_limits(1):
        return len(matrix) ** 3 / seconds(lambda: matrix @ matrix, repeats=5)


def locked_share(task: Task) -> float:
    """Of a thread's call. One with no spans does only the part that needs the interpreter."""
    backend = CpuBackend(task, threads=2)
    call = partial(backend._train_spans, scratch=backend._scratches[0])
    empty, full = (seconds(partial(call, range(spans)), 100) for spans in (0, MOST_SPANS_PER_CALL))
    return empty / full


def measure(task: Task, peak: float) -> list[object]:
    network = task.network
    draws = draw(task.spans.joined(range(SPANS)), task.sampler, seed=0)
    few_words = draws._replace(
        words=draws.words % CACHED_WORDS, negatives=draws.negatives % CACHED_WORDS
    )
    narrow_network = network._replace(table=aligned_rows(len(network.table), NARROW_WIDTH))

    as_it_runs = training_seconds(task, network, draws)
    in_the_cache = training_seconds(task, network, few_words)
    narrow = training_seconds(task, narrow_network, few_words)
    loads_alone = seconds(partial(touch, network.table, rows_used(network, draws)), REPEATS)
    arithmetic_alone = multiply_adds(task, draws) / peak

    times = [as_it_runs, in_the_cache, narrow, loads_alone, arithmetic_alone]
    nanoseconds = [round(1e9 * time / len(draws.words)) for time in times]
    share_of_limit = max(loads_alone, arithmetic_alone) / as_it_runs
    return [*nanoseconds, f"{share_of_limit:.0%}", f"{locked_share(task):.1%}"]


def limits() -> None:
    text = general_text()
    peak = peak_rate()
    header = [
        "Nanoseconds for each kept word",
        "As it runs",
        "Tables in the cache",
        f"Width {NARROW_WIDTH}",
        "Loads alone",
        "Arithmetic alone",
        "Share of the limit",
        "Under the interpreter's lock",
    ]
    architectures = ("skipgram", "glyphvec", "cbow")
    print_table(header, [[arch, *measure(task_of(arch, text), peak)] for arch in architectures])


if __name__ == "__main__":
    run_parts(__doc__, {"limits": limits})
