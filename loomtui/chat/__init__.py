"""Conversations.

`chat.py` is the service. For each message it starts a run and a `TurnRun` (`turn.py`). `strategy_runner.py` has the
strategy fill its slots in a sandboxed worker, whose `ctx` calls `ctx_host.py` answers. `fit.py` fits the slots to the
model's window, and `dialogue.py` goes back and forth between the model and the run's tools (`toolbox.py`), which are
the operations. `scope.py` holds what these parts share. `review.py` shows the reply to the strategy before it is
kept. `hooks.py` and `rehearsal.py` run strategies outside a turn.
"""
