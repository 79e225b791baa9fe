"""One way to print a figure: what was measured, how it compares with its baseline, and whether its target holds."""

import time
from collections.abc import Awaitable, Sequence
from statistics import quantiles


def show(name: str, figure: str, comparison: str = "", target: str = "", met: bool = True) -> None:
    verdict = f"{target}: {'met' if met else 'MISSED'}" if target else ""
    print(f"{name:<49}{figure:>12}   {comparison:<47} {verdict}".rstrip(), flush=True)


def show_ratio(name: str, seconds: float, baseline: float, of: str, most: float | None = None) -> None:
    ratio = seconds / baseline
    target = f"at most {_times(most).removesuffix(' of')}" if most else ""
    show(name, ms(seconds), f"{_times(ratio)} {of} ({ms(baseline)})", target, most is None or ratio <= most)


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms"


def p95(values: Sequence[float]) -> float:
    return quantiles(values, n=20, method="inclusive")[-1]


async def timed(work: Awaitable[object]) -> float:
    started = time.perf_counter()
    await work
    return time.perf_counter() - started


def _times(ratio: float) -> str:
    return f"1/{1 / ratio:.0f} of" if ratio < 0.2 else f"{ratio:.2f}x"
