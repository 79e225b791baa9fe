from loomtui.strategy import Context, Strategy, option


class Window(Strategy):
    """Recent turns only: no memory and no tools."""

    turns: int = option(20, min=0, max=500, help="How many recent turns to include")
    persona: str = option("You are a helpful assistant.", help="The system prompt")

    def build(self, ctx: Context) -> None:
        ctx.slot("rules", self.persona, priority=100)
        ctx.slot("history", ctx.history.recent(2 * self.turns))
        ctx.tools.use()
