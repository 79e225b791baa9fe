"""The loop: working context, runs, the gate, actions, cards, goals and the schedule."""
