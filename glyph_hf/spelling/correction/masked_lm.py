"""A Hugging Face masked language model, asked about a batch's places."""

import os
import threading
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer
from transformers.utils import logging as library_logging

from glyph_hf.hanzi.scripts import SCRIPTS, other_script, written_in
from glyph_hf.models.errors import GlyphError, first_line
from glyph_hf.support.devices import choose_device, has_bfloat16, keep_to_usable_cores

from .batch import Batch
from .masking import Pass, grouped, plan_passes

_TOKENS_AT_ONCE_ON_GPU = 16_384
_TOKENS_AT_ONCE_ON_CPU = 1024  # more would leave the cache
_MOST_PADDING_ON_CPU = 0.15  # of the tokens, since a CPU spends as long on padding as on text
# A model must have tokens for this share of the commonest symbols.
_LEAST_KNOWN_SHARE = 0.8
_COMMONEST_SYMBOLS = 500
_NO_TOKEN = -1
_UNKNOWN_GAIN = -30.0  # rules out a symbol that the model has no token for


class _Inputs(NamedTuple):
    """Some passes as rows of tokens, with nothing masked yet."""

    token_ids: np.ndarray
    attended: np.ndarray  # false in the padding
    # Where each place to mask is.
    rows: np.ndarray
    columns: np.ndarray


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
    """It reads a token for each symbol, whatever longer tokens its tokenizer has."""

    def __init__(self, name: str | Path, alphabet: str) -> None:
        self._arguments = (name, alphabet)
        self._tokenizer, model = _load(os.path.expanduser(name))
        self._model = on_best_device(model.eval())
        self._lock = threading.Lock()  # neither the tokenizer nor a hook is for two threads
        self._token_cache: dict[str, int] = {}

        spellings = self._tokens_of_spellings(alphabet)
        any_token = spellings.max(0)
        self._has_token = any_token != _NO_TOKEN
        if self._has_token[:_COMMONEST_SYMBOLS].mean() < _LEAST_KNOWN_SHARE:
            raise _unusable(str(name), "it has no tokens for common Chinese characters")
        spellings = np.where(spellings == _NO_TOKEN, any_token.clip(min=0), spellings)
        self._spellings = torch.tensor(spellings, device=self._model.device)

        # The special tokens that go around a text, such as [CLS] and [SEP].
        framed = self._tokenizer(self._tokenizer.mask_token)["input_ids"]
        middle = framed.index(self._tokenizer.mask_token_id)
        self._opening = framed[:middle]
        self._closing = framed[middle + 1 :]

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return MaskedLanguageModel, self._arguments

    def read(self, batch: Batch) -> np.ndarray:
        """The token of each place, or -1 if there is none."""
        # A pause that stands for a piece's edge has no character.
        written = (batch.written(place) or "。" for place in range(len(batch.symbols)))
        return np.array([self._token(character.lower()) for character in written])

    def gains(
        self, batch: Batch, tokens: np.ndarray, spans: list[range]
    ) -> dict[range, np.ndarray]:
        """Masks each span of places, and gives a row for each of its places.

        A row has the log of how much likelier each symbol is than the one written. A span that
        lies across two windows is left out.
        """
        gains: dict[range, np.ndarray] = {}
        for group in self._grouped(plan_passes(batch, spans)):
            rows = self._ask(self._inputs(tokens, group))
            rows[:, ~self._has_token] = _UNKNOWN_GAIN
            masked = [span for one_pass in group for span in one_pass.masked]
            ends = np.cumsum(list(map(len, masked)))
            gains.update(zip(masked, np.split(rows, ends[:-1]), strict=True))
        return gains

    def _tokens_of_spellings(self, alphabet: str) -> np.ndarray:
        """A column for each symbol: its token as it is, and as each script writes it."""
        rows = [list(alphabet)]
        for script in SCRIPTS:
            rows.append(written_in(script, alphabet, usual=other_script(script)))
        return np.array([list(map(self._token, row)) for row in rows])

    def _token(self, character: str) -> int:
        if character not in self._token_cache:
            self._token_cache[character] = self._look_up_token(character)
        return self._token_cache[character]

    def _look_up_token(self, character: str) -> int:
        encodable = character.encode(errors="replace").decode()
        with self._lock:
            last = self._tokenizer(encodable, add_special_tokens=False)["input_ids"][-1:]
            decoded = self._tokenizer.decode(last, skip_special_tokens=True).strip()
        if not decoded or "\ufffd" in decoded:  # the unknown token, or a part of a character
            return _NO_TOKEN
        return last[0]

    def _grouped(self, passes: list[Pass]) -> list[list[Pass]]:
        if self._model.device.type == "cpu":
            return grouped(passes, _TOKENS_AT_ONCE_ON_CPU, most_padding=_MOST_PADDING_ON_CPU)
        return grouped(passes, _TOKENS_AT_ONCE_ON_GPU)

    def _inputs(self, tokens: np.ndarray, group: list[Pass]) -> _Inputs:
        unknown = self._tokenizer.unk_token_id or self._tokenizer.mask_token_id
        readable = np.where(tokens == _NO_TOKEN, unknown, tokens)
        texts = []
        rows = []
        columns = []
        for row, (window, masked) in enumerate(group):
            texts.append([*self._opening, *readable[window], *self._closing])
            for place in chain.from_iterable(masked):
                rows.append(row)
                columns.append(len(self._opening) + place - window.start)

        lengths = np.array(list(map(len, texts)))
        attended = np.arange(lengths.max()) < lengths[:, None]
        token_ids = np.full(attended.shape, self._tokenizer.pad_token_id or 0)
        token_ids[attended] = np.concatenate(texts)
        return _Inputs(token_ids, attended, np.array(rows), np.array(columns))

    @torch.inference_mode()
    def _ask(self, inputs: _Inputs) -> np.ndarray:
        """A row of gains for each masked place."""
        device = self._model.device
        masked = (inputs.rows, inputs.columns)
        written = torch.tensor(inputs.token_ids[masked], device=device)
        token_ids = inputs.token_ids.copy()
        token_ids[masked] = self._tokenizer.mask_token_id

        def keep_masked_places(module: Any, arguments: Any, output: Any) -> None:
            output.last_hidden_state = output.last_hidden_state[masked][None]

        # The last layer is a fifth of the work, and only the masked places need it.
        with self._lock, self._model.base_model.register_forward_hook(keep_masked_places):
            output = self._model(
                input_ids=torch.tensor(token_ids, device=device),
                attention_mask=torch.tensor(inputs.attended.astype(int), device=device),
            )
        logits = output.logits[0].float()
        of_likeliest_spelling = logits[:, self._spellings].amax(1)
        of_written = logits.gather(1, written[:, None])
        return (of_likeliest_spelling - of_written).cpu().numpy()
