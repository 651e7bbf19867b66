"""Installs the lowest versions that pyproject.toml allows, and runs the quicker tests on them.

    python scripts/check_floors.py FOLDER [PYTEST ARGUMENTS...]

Run it on the oldest Python that the package claims. FOLDER becomes a virtualenv of several GB.
"""

import subprocess
import sys
import tomllib
import venv
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS: dict[str, list[str]] = PROJECT["optional-dependencies"]
# Triton's lowest version comes with a later torch than ours.
CHECKED = [name for name in EXTRAS if name not in ("benchmarks", "dev", "triton")]
# These take long, and use no library that the others do not.
SKIPPED = "test_manual.py", "test_reproduce.py", "test_kernels.py", "test_gpu.py"


def lowest_versions() -> list[str]:
    wanted = [*PROJECT["dependencies"], *(own for name in CHECKED for own in EXTRAS[name])]
    pins = []
    for requirement in map(Requirement, wanted):
        floors = [own.version for own in requirement.specifier if own.operator in (">=", "==")]
        if not floors:
            sys.exit(f"{requirement.name} has no lowest version; give it one in pyproject.toml")
        pins.append(f"{requirement.name}=={floors[0]}")
    return pins


def main(folder: Path, arguments: list[str]) -> int:
    constraints, python = folder / "floors.txt", folder / "bin" / "python"
    venv.create(folder, with_pip=True)
    constraints.write_text("\n".join(lowest_versions()), encoding="utf-8")
    tools = [own for own in EXTRAS["dev"] if not own.startswith(PROJECT["name"])]
    package = f"{ROOT}[{','.join(CHECKED)}]"
    install = ["install", "--quiet", "-c", str(constraints), "-e", package, *tools]
    subprocess.run([python, "-m", "pip", *install], check=True)
    arguments = arguments or [f"--ignore=tests/{name}" for name in SKIPPED]
    return subprocess.run([python, "-m", "pytest", *arguments], cwd=ROOT, check=False).returncode


if __name__ == "__main__":
    if not sys.argv[1:] or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
