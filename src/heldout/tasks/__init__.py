"""The kinds of prediction problem, one file each. Every file here is imported, which registers its task."""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
