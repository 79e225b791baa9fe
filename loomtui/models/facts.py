"""What is known of a model, from litellm's table or from the server that runs it."""

from dataclasses import asdict, dataclass, replace


@dataclass(frozen=True, slots=True)
class Facts:
    """None means that nobody has said."""

    provider: str | None = None  # as litellm names it
    window: int | None = None
    max_output: int | None = None
    tools: bool | None = None
    vision: bool | None = None
    thinks: bool | None = None
    least_effort: str | None = None  # the reasoning effort to ask for in background work; None asks for nothing
    input_price: float | None = None  # dollars a token
    output_price: float | None = None
    key_names: list[str] | None = None  # where the provider's key is usually kept

    def corrected_by(self, other: "Facts") -> "Facts":
        return replace(self, **{name: value for name, value in asdict(other).items() if value is not None})
