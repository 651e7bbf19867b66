"""What every glyph-hf `PreTrainedModel` shares."""

from pathlib import Path
from typing import Any

from transformers import PreTrainedModel

from .errors import GlyphError
from .pushing import PrivateByDefault
from .storage import CONFIG_FILE, WEIGHTS_FILE, damaged, map_tensors


class GlyphPreTrainedModel(PrivateByDefault, PreTrainedModel):
    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """As in transformers, but a damaged folder is an error, never a random table."""
        folder = Path(pretrained_model_name_or_path or "", kwargs.get("subfolder") or "")
        single_file = not kwargs.get("variant") and not any(folder.glob("*.index.json"))
        if pretrained_model_name_or_path and (folder / CONFIG_FILE).is_file() and single_file:
            map_tensors(folder / WEIGHTS_FILE)
        wants_info = kwargs.pop("output_loading_info", False)
        kwargs.setdefault("use_safetensors", True)
        resizing = kwargs.pop("ignore_mismatched_sizes", False)
        loaded: Any = super().from_pretrained(
            pretrained_model_name_or_path,
            *args,
            output_loading_info=True,
            ignore_mismatched_sizes=True,
            **kwargs,
        )
        model, info = loaded
        if not resizing and (wrong := sorted(info["mismatched_keys"])):
            raise damaged(folder / WEIGHTS_FILE, f"{wrong[0][0]} does not match the config")
        if missing := sorted(k for k in info["missing_keys"] if not k.startswith("classifier.")):
            raise GlyphError(f"{folder} has no weights for {missing[0]}; download it again")
        for name, tensor in model.state_dict().items():
            if not tensor.is_meta and not tensor.isfinite().all():
                raise damaged(folder / WEIGHTS_FILE, f"{name} holds NaN or infinity")
        for module in list(model.modules()):
            if isinstance(module, GlyphPreTrainedModel):
                module.after_loading()
        return (model, info) if wants_info else model

    def after_loading(self) -> None:
        """Called once the weights are in place."""
