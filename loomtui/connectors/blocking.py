"""Runs a blocking library off the event loop."""

from collections.abc import AsyncIterator, Iterator
from typing import TypeVar

from loomtui.settings.waiting import in_thread

__all__ = ["each_in_thread", "in_thread"]

T = TypeVar("T")


async def each_in_thread(items: Iterator[T]) -> AsyncIterator[T]:
    while (item := await in_thread(lambda: next(items, None))) is not None:
        yield item
