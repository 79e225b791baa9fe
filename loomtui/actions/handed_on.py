"""Calls of tools, and work for other agents. `operations/` and `delegation/` carry them out."""

from loomtui.actions.kind import ActionKind, Means
from loomtui.domain.actions import Action, Actor, Effect, Outcome, Receipt


class _ToolCall(ActionKind):
    def actor(self, means: Means) -> Actor:
        return means.tools()


class Read(_ToolCall):
    name = "tool.read"
    effect = Effect.READ
    will = "read {target}"


class Remember(_ToolCall):
    name = "tool.remember"
    effect = Effect.DRAFT
    will = "store a claim as the model's inference"


class Fetch(_ToolCall):
    """It counts as outbound, because an address can carry memory out."""

    name = "tool.fetch"
    effect = Effect.OUTBOUND
    will = "fetch an address on {target}"

    def leave_to_skip_the_card(self) -> tuple[str, Action]:
        host = self.action.target
        return f"Let chat fetch from {host}", Action("setting.add", "tools.hosts", {"value": host})


class CallMcpTool(_ToolCall):
    name = "tool.mcp"
    effect = Effect.OUTBOUND
    will = "call the tool {target}"


class _AgentStep(ActionKind):
    effect = Effect.OUTBOUND
    automatable = False

    def actor(self, means: Means) -> Actor:
        return means.agents()


class Delegate(_AgentStep):
    name = "agent.delegate"
    will = "hand this task to the agent {target}"


class PermitAgent(_AgentStep):
    name = "agent.permission"
    will = "let the agent {target} go ahead, once"

    async def act(self, means: Means, key: str) -> Receipt:
        """The agent waits on this card, and goes on by itself."""
        return Receipt(Outcome.VERIFIED, f"{self.action.target} may go ahead, once.")
