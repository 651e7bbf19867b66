"""A Hugging Face masked language model, asked about a batch's places."""

import os
import threading
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer
from transformers.utils import logging as library_logging

from glyph_hf.models.errors import GlyphError, first_line
from glyph_hf.models.normalization import from_code_points
from glyph_hf.spelling.language.symbols import symbols_of_word
from glyph_hf.support.devices import choose_device, has_bfloat16, keep_to_usable_cores

from .cloze_evidence import Guesser

REACH = 18  # characters that it reads on either side of a mask
_ROWS_AT_ONCE_ON_GPU = 256
_ROWS_AT_ONCE_ON_CPU = 24  # more would leave the cache
# A model must have tokens for this share of the commonest symbols.
_LEAST_KNOWN_SHARE = 0.8
_COMMONEST_SYMBOLS = 500
_LEAST_CHANCE = 1e-9  # that of a symbol that the model has no token for
_UNKNOWN_SYMBOLS = 1000  # about how many of them share the chance of symbol 0


def _load(name: str) -> tuple[Any, Any]:
    """The tokenizer and the model."""
    verbosity = library_logging.get_verbosity()
    had_progress_bars = library_logging.is_progress_bar_enabled()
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
        if had_progress_bars:
            library_logging.enable_progress_bar()
    if report["missing_keys"] or tokenizer.mask_token_id is None:
        raise _unusable(name, "it was saved without the layer that guesses masked characters")
    return tokenizer, model


def _unusable(name: str, cause: str) -> GlyphError:
    return GlyphError(
        f"{name} is no use as `masked_lm`: {cause}; give the Hub id or folder of a masked language "
        "model that knows Chinese, such as google-bert/bert-base-chinese"
    )


def on_best_device(model: Any) -> Any:
    """The model on its device, in the type that is fastest there."""
    keep_to_usable_cores()
    device = choose_device() or torch.device("cpu")
    return model.to(device, torch.bfloat16 if has_bfloat16(device) else torch.float32)


class MaskedLanguageModel:
    """It reads a token for each character, whatever longer tokens its tokenizer has."""

    def __init__(self, name: str | Path, alphabet: str) -> None:
        self._arguments = (name, alphabet)
        self._tokenizer, model = _load(os.path.expanduser(name))
        self._model = on_best_device(model.eval())
        self._lock = threading.Lock()  # neither the tokenizer nor a hook is for two threads
        self._token_cache: dict[str, int] = {}

        numbers = self._symbols_of_tokens(alphabet)
        if np.isin(np.arange(_COMMONEST_SYMBOLS), numbers).mean() < _LEAST_KNOWN_SHARE:
            raise _unusable(str(name), "it has no tokens for common Chinese characters")
        self._symbol_numbers = torch.tensor(numbers, device=self._model.device)
        self._width = len(alphabet)

        # The special tokens that go around a text, such as [CLS] and [SEP].
        framed = self._tokenizer(self._tokenizer.mask_token)["input_ids"]
        middle = framed.index(self._tokenizer.mask_token_id)
        self._opening = framed[:middle]
        self._closing = framed[middle + 1 :]

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return MaskedLanguageModel, self._arguments

    def guesser(self) -> Guesser:
        """It answers a context once, however often it is asked."""
        answers: dict[str, np.ndarray] = {}

        def log_chances(contexts: np.ndarray) -> np.ndarray:
            texts = list(map(from_code_points, contexts))
            new = sorted(set(texts) - answers.keys(), key=lambda text: (text.count("\0"), text))
            on_cpu = self._model.device.type == "cpu"
            size = _ROWS_AT_ONCE_ON_CPU if on_cpu else _ROWS_AT_ONCE_ON_GPU
            for start in range(0, len(new), size):
                group = new[start : start + size]
                answers.update(zip(group, self._ask(group), strict=True))
            return np.array([answers[text] for text in texts]).reshape(-1, self._width)

        return Guesser(log_chances, REACH, reads_characters=True)

    def _symbols_of_tokens(self, alphabet: str) -> np.ndarray:
        """For each token, the number of the one symbol that it is read as, or 0."""
        number_of = {symbol: number for number, symbol in enumerate(alphabet)}
        ids = [[token] for token in range(len(self._tokenizer))]
        texts = self._tokenizer.batch_decode(ids, skip_special_tokens=True)
        return np.array([number_of.get(symbols_of_word(text), 0) for text in texts])

    def _token(self, character: str) -> int:
        if character not in self._token_cache:
            encodable = character.lower().encode(errors="replace").decode()
            tokens = self._tokenizer(encodable, add_special_tokens=False)["input_ids"]
            unknown = self._tokenizer.unk_token_id or self._tokenizer.mask_token_id
            self._token_cache[character] = tokens[-1] if tokens else unknown
        return self._token_cache[character]

    @torch.inference_mode()
    def _ask(self, contexts: list[str]) -> np.ndarray:
        """For each, the log chance of each symbol in its middle."""
        with self._lock:
            logits = self._masked_logits(contexts)[:, : len(self._symbol_numbers)].float()
        chances = torch.zeros(len(contexts), self._width, device=logits.device)
        chances.index_add_(1, self._symbol_numbers[: logits.shape[1]], logits.softmax(1))
        chances[:, 0] /= _UNKNOWN_SYMBOLS
        return chances.clamp(min=_LEAST_CHANCE).log().cpu().numpy()

    def _masked_logits(self, contexts: list[str]) -> torch.Tensor:
        rows = []
        mask_columns = []
        for context in contexts:
            left = [*self._opening, *map(self._token, context[:REACH].lstrip("\0"))]
            right = [*map(self._token, context[REACH + 1 :].rstrip("\0")), *self._closing]
            rows.append([*left, self._tokenizer.mask_token_id, *right])
            mask_columns.append(len(left))
        lengths = np.array(list(map(len, rows)))
        attended = np.arange(lengths.max()) < lengths[:, None]
        token_ids = np.full(attended.shape, self._tokenizer.pad_token_id or 0)
        token_ids[attended] = np.concatenate(rows)

        def keep_masked_places(module: Any, arguments: Any, output: Any) -> None:
            output.last_hidden_state = output.last_hidden_state[range(len(rows)), mask_columns][
                None
            ]

        # The last layer is a fifth of the work, and only the masked places need it.
        device = self._model.device
        with self._model.base_model.register_forward_hook(keep_masked_places):
            output = self._model(
                input_ids=torch.tensor(token_ids, device=device),
                attention_mask=torch.tensor(attended.astype(int), device=device),
            )
        return output.logits[0]
