"""Earmark shows when in a clip an audio classifier found its evidence, and whether to believe it.

The public names are listed in `__init__.pyi`. Each is imported on first use, so that `earmark --help` loads no NumPy
and an explanation loads no pandas.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
