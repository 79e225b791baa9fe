"""Actions that passed the gate: intent, act, verify, receipt, write back."""
