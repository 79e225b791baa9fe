"""Everything that a model, a strategy or another agent can ask for, each declared once.

An operation is an async function of a `Run` and its typed arguments, marked with `@operation` (`operation.py`). Put
it in any module of this package, and `catalog.py` finds it. It is then a tool in chat, a tool over MCP, a route under
`/v1/operations`, and something that a strategy can call. It reaches memory only through `run.memory`, and cards and
actions only through `run.desk`, so it needs no rule of privacy or authority of its own. `guest.py` is the way in for
other agents.
"""
