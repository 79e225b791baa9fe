"""The audit log, with activity and spending.

`screen.py` draws the last four weeks of activity and today's spending above the log's entries, which it can filter and
verify. The entries and the daily figures come from `loom.activity` (`reports/activity.py`), which also words each
entry.
"""
