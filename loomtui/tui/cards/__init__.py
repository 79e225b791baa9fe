"""The cards pane."""
