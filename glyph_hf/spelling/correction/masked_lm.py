"""A Hugging Face masked language model, asked about a batch's places."""

import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from llvmlite.binding import get_host_cpu_features
from transformers import AutoModelForMaskedLM, AutoTokenizer
from transformers.utils import logging as library_logging

from glyph_hf.hanzi.scripts import SCRIPTS, other_script, written_in
from glyph_hf.models.errors import GlyphError, first_line
from glyph_hf.spelling.language.symbols import PAUSE
from glyph_hf.support.devices import choose_device, keep_to_usable_cores

from .batch import Batch

_WINDOW = 60  # symbols that it reads at once, at most
_MASKS_APART = 4  # closer ones would hide each other's context, and go in another pass
_REACH = 20  # symbols that it reads on either side of a mask, within the window
_TOKENS_AT_ONCE = 16_384, 1024  # on a GPU, and on a CPU, where more would leave the cache
_MOST_PADDING = 0.15  # of a forward pass's tokens
_COMMONEST, _LEAST_KNOWN = 500, 0.8  # it must have tokens for this share of so many symbols
_UNKNOWN_GAIN = -30.0


class _Pass(NamedTuple):
    window: range
    masked: list[range]


def _load(name: str) -> tuple[Any, Any]:
    verbosity, bars = library_logging.get_verbosity(), library_logging.is_progress_bar_enabled()
    library_logging.set_verbosity_error()  # it reports the heads that a checkpoint has to spare
    library_logging.disable_progress_bar()
    try:
        model, report = AutoModelForMaskedLM.from_pretrained(
            name, output_loading_info=True, trust_remote_code=False
        )
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # it passes on the errors of the Hub client and of every loader
        raise _unusable(name, f"it cannot be loaded ({first_line(error)})") from None
    finally:
        library_logging.set_verbosity(verbosity)
        if bars:
            library_logging.enable_progress_bar()
    if report["missing_keys"] or tokenizer.mask_token_id is None:
        raise _unusable(name, "it was saved without the layer that guesses masked characters")
    return tokenizer, model


def _unusable(name: str, cause: str) -> GlyphError:
    return GlyphError(
        f"{name} is no use as `masked_lm`: {cause}; give the Hub id or folder of a masked language "
        "model that knows Chinese, such as google-bert/bert-base-chinese"
    )


def _placed(model: Any) -> Any:
    """bfloat16 is four times as fast where the hardware has it, and slower where it has not."""
    keep_to_usable_cores()
    device = choose_device()
    if device is not None and device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return model.to(device, torch.bfloat16 if native else torch.float32)
    native = get_host_cpu_features().get("avx512bf16", False)
    return model.to(torch.bfloat16 if native else torch.float32)


class MaskedLanguageModel:
    """It reads a token for each symbol, whatever longer tokens its tokenizer has."""

    def __init__(self, name: str | Path, alphabet: str) -> None:
        self._arguments = name, alphabet
        self._tokenizer, model = _load(os.path.expanduser(name))
        self._model, self._lock = _placed(model.eval()), threading.Lock()
        self._tokens: dict[str, int] = {}
        forms = [written_in(script, alphabet, other_script(script)) for script in SCRIPTS]
        # A symbol's chance is that of its likeliest spelling.
        spellings = np.array([list(map(self._token, own)) for own in (alphabet, *forms)])
        self._known = spellings.max(0) >= 0
        if self._known[:_COMMONEST].mean() < _LEAST_KNOWN:
            raise _unusable(str(name), "it has no tokens for common Chinese characters")
        spellings = np.where(spellings >= 0, spellings, spellings.max(0).clip(min=0))
        self._spellings = torch.tensor(spellings, device=self._model.device)
        framed = self._tokenizer(self._tokenizer.mask_token)["input_ids"]
        middle = framed.index(self._tokenizer.mask_token_id)
        self._opening, self._closing = framed[:middle], framed[middle + 1 :]

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return MaskedLanguageModel, self._arguments

    def _token(self, character: str) -> int:
        """-1 if no one token stands for it."""
        if character not in self._tokens:
            plain = character.encode(errors="replace").decode()
            with self._lock:  # the tokenizer is not for two threads
                tokens = self._tokenizer(plain, add_special_tokens=False)["input_ids"][-1:]
                read = self._tokenizer.decode(tokens, skip_special_tokens=True).strip()
            self._tokens[character] = tokens[0] if read and "\ufffd" not in read else -1
        return self._tokens[character]

    def read(self, batch: Batch) -> np.ndarray:
        """The token of each place, or -1."""
        # A pause that stands for a piece's edge has no character.
        written = (batch.written(at) or "。" for at in range(len(batch.symbols)))
        return np.array([self._token(character.lower()) for character in written])

    def gains(
        self, batch: Batch, tokens: np.ndarray, spans: list[range]
    ) -> dict[range, np.ndarray]:
        """Masks each span of places. Gives a row for each place, with the log of how much likelier
        each symbol is than the one written.
        """
        passes = [
            _Pass(_around(together, window), together)
            for window in _windows(batch)
            for together in _spaced([s for s in spans if s[0] in window and s[-1] in window])
        ]
        found: dict[range, np.ndarray] = {}
        for group in self._groups(passes):
            masked = [span for own in group for span in own.masked]
            rows = self._ask(tokens, group)
            rows[:, ~self._known] = _UNKNOWN_GAIN
            ends = np.cumsum(list(map(len, masked)))
            found.update(zip(masked, np.split(rows, ends[:-1]), strict=True))
        return found

    def _groups(self, passes: list[_Pass]) -> Iterator[list[_Pass]]:
        """Of about the same length, since a CPU spends as long on padding as on text."""
        group, on_cpu = list[_Pass](), self._model.device.type == "cpu"
        for new in sorted(passes, key=lambda own: -len(own.window)):
            size = (len(group) + 1) * len((group or [new])[0].window)
            padding = size - sum(len(own.window) for own in (*group, new))
            if group and (
                size > _TOKENS_AT_ONCE[on_cpu] or (on_cpu and padding > _MOST_PADDING * size)
            ):
                yield group
                group = []
            group.append(new)
        if group:
            yield group

    @torch.inference_mode()
    def _ask(self, tokens: np.ndarray, group: list[_Pass]) -> np.ndarray:
        tokenizer, device, first = self._tokenizer, self._model.device, len(self._opening)
        readable = np.where(tokens >= 0, tokens, tokenizer.unk_token_id or tokenizer.mask_token_id)
        texts = [[*self._opening, *readable[own.window], *self._closing] for own in group]
        lengths = np.array(list(map(len, texts)))
        attended = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(attended.shape, tokenizer.pad_token_id or 0)
        ids[attended] = np.concatenate(texts)
        rows, columns = np.transpose(
            [
                (row, first + at - own.window.start)
                for row, own in enumerate(group)
                for span in own.masked
                for at in span
            ]
        )
        written = torch.tensor(ids[rows, columns], device=device)
        ids[rows, columns] = tokenizer.mask_token_id
        inputs = {"input_ids": ids, "attention_mask": attended.astype(int)}

        def masked_only(module: Any, arguments: Any, output: Any) -> None:
            output.last_hidden_state = output.last_hidden_state[rows, columns][None]

        # The last layer is a fifth of the work, and only the masked places need it.
        with self._lock, self._model.base_model.register_forward_hook(masked_only):
            output = self._model(**{n: torch.tensor(v, device=device) for n, v in inputs.items()})
        logits = output.logits[0].float()
        gains = logits[:, self._spellings].amax(1) - logits.gather(1, written[:, None])
        return gains.cpu().numpy()


def _windows(batch: Batch) -> Iterator[range]:
    """Each piece in stretches that end at a pause if they can."""
    for start, stop in map(batch.span_of_piece, batch.bounds[:-1]):
        start += batch.symbols.startswith(PAUSE, start)
        while start < stop:
            end = min(start + _WINDOW, stop)
            if end < stop:
                last = min(end, stop - _WINDOW // 4)  # so that what is left has some context
                end = batch.symbols.rfind(PAUSE, start + _WINDOW // 3, last) + 1 or last
            yield range(start, end)
            start = end


def _around(masked: list[range], window: range) -> range:
    start, stop = masked[0].start - _REACH, masked[-1].stop + _REACH
    return range(max(start, window.start), min(stop, window.stop))


def _spaced(spans: list[range]) -> list[list[range]]:
    """Few groups, in each of which the spans are well apart. They come in the text's order."""
    groups: list[list[range]] = []
    for span in spans:
        if room := [group for group in groups if span.start - group[-1].stop >= _MASKS_APART]:
            room[0].append(span)
        else:
            groups.append([span])
    return groups
