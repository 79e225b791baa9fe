"""The audit log, with activity and spending."""
