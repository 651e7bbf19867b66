"""`proofread` on books with real typos and on news, with and without BERT."""

import lzma
import random
import resource
import shutil
import subprocess
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from common import CORPUS, DATA, WORK, print_table, run_parts, seconds
from correction import BUNDLED, MASKED_LMS, WITH_BERT, corrector, in_context

from glyph_hf.evaluation.books import Book, read_books
from glyph_hf.io.text_files import numbered_lines
from glyph_hf.models.normalization import HAN_CHARACTER
from glyph_hf.spelling.correction.corrector import PROOFREADING_THRESHOLD, proofreader
from glyph_hf.spelling.correction.edits import Edit, apply_edits
from glyph_hf.spelling.correction.findings import ProofreadFile, proofread_files

READ_SAMPLE = 100  # findings
ARTICLES = 1500
SIZES = [1_000_000, 10_000_000]  # in characters
LINES_PER_FILE = 200


def written_out(name: str, texts: Mapping[str, str]) -> Path:
    folder = WORK / "proofreading" / name
    shutil.rmtree(folder, ignore_errors=True)
    for path, text in texts.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode())
    return folder


def proofread(label: str, folder: Path) -> tuple[list[ProofreadFile], float]:
    """The files with findings, and the seconds that it took."""
    reader = proofreader(corrector(MASKED_LMS[label]), "any", None, PROOFREADING_THRESHOLD)
    files: list[ProofreadFile] = []
    taken = seconds(lambda: files.extend(proofread_files(reader, [folder], [], "utf-8")))
    return files, taken


def han_count(texts: Mapping[str, str]) -> int:
    return sum(len(HAN_CHARACTER.findall(text)) for text in texts.values())


def known_count(book: Book, folder: Path, files: list[ProofreadFile]) -> int:
    """The typos that a finding mends just as the book's authors did."""
    by_path = {file.path: file for file in files}
    count = 0
    for path, start, written, meant in book.typos:
        if file := by_path.get(folder / path):
            fixed = apply_edits(file.text, [Edit(start, start + len(written), written, meant, 1)])
            count += any(apply_edits(file.text, [edit]).text == fixed.text for edit in file.edits)
    return count


def save_sample(name: str, files: list[ProofreadFile]) -> None:
    """To the work folder, to be read."""
    lines = [in_context(file.text, edit) for file in files for edit in file.edits]
    sample = random.Random(0).sample(lines, min(READ_SAMPLE, len(lines)))
    (WORK / f"findings, {name}.txt").write_text("".join(sample), encoding="utf-8")


def books(label: str) -> None:
    counts = {}
    all_files = []
    for book in read_books(DATA / "proofreading" / "report"):
        folder = written_out(book.name, book.texts)
        files, taken = proofread(label, folder)
        found = sum(len(file.edits) for file in files)
        known = known_count(book, folder, files)
        counts[book.name] = [han_count(book.texts), len(book.typos), known, found, taken]
        all_files += files
    counts["Both"] = list(map(sum, zip(*counts.values(), strict=True)))
    rows = [
        [
            name,
            characters,
            known / typos,
            f"{found / characters * 1e4:.1f}",
            int(characters / taken),
        ]
        for name, (characters, typos, known, found, taken) in counts.items()
    ]
    print_table([label, "Han", "Known typos found", "Findings in 10,000", "Han/s"], rows)
    save_sample(f"{label}, books", all_files)


def news(label: str) -> None:
    articles = lzma.decompress((DATA / "news" / "articles.txt.xz").read_bytes()).decode()
    texts = {f"{n}.txt": text for n, text in enumerate(articles.split("\n")[-ARTICLES:])}
    files, _ = proofread(label, written_out("news", texts))
    found = sum(len(file.edits) for file in files)
    print_table([label, "Han", "Findings"], [["News", han_count(texts), found]])
    save_sample(f"{label}, news", files)


def technical_text(size: int) -> dict[str, str]:
    lines = []
    for path in [*sorted((DATA / "technical").iterdir()), *sorted(CORPUS[0].glob("*.gz"))]:
        for _, line in numbered_lines(path):
            if size > 0:
                lines.append(line + "\n\n")
                size -= len(line)
    starts = range(0, len(lines), LINES_PER_FILE)
    return {f"{start}.md": "".join(lines[start : start + LINES_PER_FILE]) for start in starts}


def growth() -> None:
    """The whole command, in a new process."""
    rows = []
    for size in SIZES:
        folder = written_out("growth", technical_text(size))
        command = [sys.executable, "-m", "glyph_hf", "proofread", str(folder)]
        taken = seconds(partial(subprocess.run, command, capture_output=True))
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
        rows.append([size, round(taken), peak])
    print_table(["Characters", "Seconds", "Peak MB"], rows)


if __name__ == "__main__":
    parts: dict[str, Any] = {"growth": growth}
    for suffix, label in [("", BUNDLED), ("-bert", WITH_BERT)]:
        for part in (books, news):
            parts[part.__name__ + suffix] = partial(part, label)
    run_parts(__doc__, parts)
