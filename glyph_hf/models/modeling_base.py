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
        if pretrained_model_name_or_path and not kwargs.get("variant"):
            _check_weights_file(folder)
        wants_report = kwargs.pop("output_loading_info", False)
        may_resize = kwargs.pop("ignore_mismatched_sizes", False)
        kwargs.setdefault("use_safetensors", True)
        loaded: Any = super().from_pretrained(
            pretrained_model_name_or_path,
            *args,
            output_loading_info=True,
            ignore_mismatched_sizes=True,  # so that the error about them is ours
            **kwargs,
        )
        model, report = loaded
        _check_loading_report(report, folder, may_resize)
        _check_finite(model, folder)
        for module in list(model.modules()):
            if isinstance(module, GlyphPreTrainedModel):
                module.after_loading()
        return (model, report) if wants_report else model

    def after_loading(self) -> None:
        """Called once the weights are in place."""


def _check_weights_file(folder: Path) -> None:
    """Only for a local folder whose weights are in one file."""
    is_sharded = any(folder.glob("*.index.json"))
    if (folder / CONFIG_FILE).is_file() and not is_sharded:
        map_tensors(folder / WEIGHTS_FILE)


def _check_loading_report(report: dict[str, Any], folder: Path, may_resize: bool) -> None:
    mismatched = [name for name, *_ in report["mismatched_keys"]]
    if mismatched and not may_resize:
        raise damaged(folder / WEIGHTS_FILE, f"{min(mismatched)} does not match the config")
    # A classifier's head is new when fine-tuning starts.
    missing = [name for name in report["missing_keys"] if not name.startswith("classifier.")]
    if missing:
        raise GlyphError(f"{folder} has no weights for {min(missing)}; download it again")


def _check_finite(model: PreTrainedModel, folder: Path) -> None:
    for name, tensor in model.state_dict().items():
        if not tensor.is_meta and not tensor.isfinite().all():
            raise damaged(folder / WEIGHTS_FILE, f"{name} holds NaN or infinity")
