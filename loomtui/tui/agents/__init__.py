"""The screen of outside agents.

`screen.py` lists the tasks that were handed over, above the progress of the chosen one. Its keys hand over another task
or stop an agent, through `loom.delegations`. The agents themselves are run by `delegation/`.
"""
