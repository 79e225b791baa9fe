"""Working context, runs, the gate, cards and the schedule."""
