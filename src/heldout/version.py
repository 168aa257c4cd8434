"""The versions of heldout and of the software that a result rests on."""

import sys
from collections.abc import Iterable

__version__ = "0.1.0"
_TITLES = {"numpy": "NumPy", "scipy": "SciPy", "sklearn": "scikit-learn", "lightgbm": "LightGBM", "xgboost": "XGBoost"}


def versions_in_use(packages: Iterable[str] = ()) -> dict[str, str]:
    """Those of heldout, Python, NumPy and SciPy, and of these imported packages."""
    found = {name: getattr(sys.modules.get(name), "__version__", None) for name in ("numpy", "scipy", *packages)}
    others = {_TITLES.get(name, name): str(version) for name, version in found.items() if version}
    return {"heldout": __version__, "Python": sys.version.split()[0], **others}
