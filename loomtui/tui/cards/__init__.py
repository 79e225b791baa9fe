"""The cards pane: triage at typing speed."""
