"""Hatch runs this as it builds the wheel, to give each bundled model its copy of `models/`.

With the copies, an installed model's folder loads with `trust_remote_code` and without the package.
"""

import runpy
import shutil
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundledCodeHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # Hatch puts a file in one place only, so each folder's copies need a source of their own.
        self._copies = tempfile.TemporaryDirectory()
        if version == "editable":
            return
        package = Path(self.root, "glyph_hf")
        # Run and not imported, since the package's dependencies are not installed for a build.
        code_for = runpy.run_path(str(package / "vectors" / "remote_code.py"))["code_for"]
        for config in sorted(package.glob("bundled/*/config.json")):
            model = config.parent.name
            for source in code_for(config.parent):
                copy = shutil.copyfile(source, Path(self._copies.name, f"{model}-{source.name}"))
                build_data["force_include"][str(copy)] = f"glyph_hf/bundled/{model}/{source.name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._copies.cleanup()
