from loomtui.strategy import Context, Message, Strategy, Turn, option

FOLD = """\
Update this summary of a conversation with the new messages. Keep names, dates, decisions and open questions.
Keep guesses marked as guesses. Write at most {words} words, and nothing but the summary.

Summary so far:
{summary}

New messages:
{messages}"""


class Digest(Strategy):
    """A rolling summary of older turns, then the recent ones word for word."""

    keep: int = option(4, min=1, max=50, help="How many recent turns stay word for word")
    words: int = option(200, min=30, max=2000, help="The length of the summary")

    def build(self, ctx: Context) -> None:
        ctx.slot("rules", "You are a helpful assistant.", priority=100)
        ctx.slot("summary", ctx.state.get("summary"), title="The conversation so far", priority=80, max_share=0.4)
        ctx.slot("history", ctx.history.range(max(ctx.state.get("folded", 0), len(ctx.history) - 200)))

    def after_turn(self, ctx: Context, turn: Turn) -> None:
        self.fold(ctx, len(ctx.history) + 2)

    def replay(self, ctx: Context, turns: list[Turn]) -> None:
        self.fold(ctx, len(ctx.history))

    def fold(self, ctx: Context, length: int) -> None:
        """Waits until there are `keep` turns to fold, so that most turns cost no extra call."""
        start, stop = ctx.state.get("folded", 0), length - 2 * self.keep
        if not ctx.model.available or stop - start < 2 * self.keep:
            return
        for _ in range(4):  # A long backlog is worked off over several turns.
            lines = self.as_many_as_fit(ctx, ctx.history.range(start, min(stop, start + 100)))
            if not lines:
                break
            prompt = FOLD.format(words=self.words, summary=ctx.state.get("summary", "none"), messages="\n".join(lines))
            start += len(lines)
            ctx.state.update(summary=ctx.model.ask(prompt), folded=start)
            ctx.log(f"The summary now covers {start} messages.")

    def as_many_as_fit(self, ctx: Context, messages: list[Message]) -> list[str]:
        room = (ctx.budget.window - ctx.budget.reply) // 2
        lines = [f"{message.role}: {message.text[: room // 2]}" for message in messages]
        while len(lines) > 1 and ctx.count_tokens("\n".join(lines)) > room:
            del lines[len(lines) // 2 :]
        return lines
