"""Every measured figure in the docs comes from one of these. Run them from the checkout's root, with `python -m`."""
