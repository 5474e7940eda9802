"""All that the app's pages may use of the library, listed in `for_pages.pyi`. These names are not public.

Each is imported on first use, so that a page loads only what it shows.
"""

import lazy_loader

from earmark.base import limits as limits

__getattr__, __dir__, __all__ = lazy_loader.attach_stub("earmark", __file__)
