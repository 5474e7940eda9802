"""Drawing. `printed_*` modules use matplotlib, for files; `charts` uses plotly, for pages."""
