"""How many tokens a request may ask for.

A caller says how long the *answer* may be. Providers count a model's thinking against the same limit, so room for that
is added here. The room grows when thinking is cut off, and the window shrinks when a server names a smaller one.
"""

from loomtui.models.facts import Facts

_UNKNOWN_WINDOW = 8192
_OLLAMA_WINDOW = 8192  # Ollama reserves memory for the whole window, so its largest is no default.
_FIRST_THINKING_ROOM = 4096
_MOST_THINKING_ROOM = 32_768


class Limits:
    def __init__(self, facts: Facts, configured_window: int | None, *, ollama: bool) -> None:
        self.facts = facts
        known = facts.window or _UNKNOWN_WINDOW
        self.window = configured_window or (min(known, _OLLAMA_WINDOW) if ollama else known)
        self.provider_max = facts.max_output or self.window
        self._thinking_room = _FIRST_THINKING_ROOM if facts.thinks else 0

    def for_request(self, prompt: int, answer: int) -> int:
        """The answer and the thinking, as far as the window has room for thinking beside the prompt."""
        fitting = min(answer + self._thinking_room, self.window - prompt)
        # The prompt's count errs high, so a quarter of the window is asked for even where it seems not to fit.
        return min(max(fitting, min(answer, self.window // 4)), self.provider_max)

    def allow_more_thinking(self) -> None:
        self._thinking_room = min(max(self._thinking_room * 3, _FIRST_THINKING_ROOM), _MOST_THINKING_ROOM)

    def shrink_to(self, window: int) -> None:
        self.window = min(self.window, window)
        # Groq's figure is the allowance of a whole minute, which one request should not claim.
        self.provider_max = min(self.provider_max, self.window // 2)
