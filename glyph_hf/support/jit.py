"""How every Numba kernel is compiled."""

from collections.abc import Callable
from typing import Any

from numba import njit, uint64

# Every fast-math flag but those that assume no NaN: a diverged run must show in its loss.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}
GOLDEN_GAMMA = 0x9E3779B97F4A7C15  # 2**64 over the golden ratio, which spreads keys evenly


def kernel(function: Callable[..., Any]) -> Any:
    """Without the GIL, and without reference counts, so a kernel cannot allocate."""
    options: dict[str, Any] = {
        "nogil": True,
        "fastmath": _FAST_MATH,
        "error_model": "numpy",
        "forceinline": True,
        "_nrt": False,
    }
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache is writable
        return njit(**options)(function)


@kernel
def mix(value: Any) -> Any:
    """SplitMix64's finaliser: 64 random bits from any counter."""
    bits = uint64(value) * uint64(GOLDEN_GAMMA) + uint64(GOLDEN_GAMMA)
    bits = (bits ^ (bits >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> uint64(27))) * uint64(0x94D049BB133111EB)
    return bits ^ (bits >> uint64(31))
