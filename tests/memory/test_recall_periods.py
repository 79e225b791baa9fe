from datetime import UTC, datetime

import pytest

from loomtui.memory.recall.periods import find_periods

NOW = datetime(2026, 3, 4, 10, tzinfo=UTC)  # a Wednesday


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("last week", {("2026-02-23", 7)}),
        ("two days ago", {("2026-03-02", 1)}),
        ("the past 10 days", {("2026-02-22", 11)}),
        ("last Friday", {("2026-02-27", 1)}),
        ("last weekend", {("2026-02-28", 2)}),
        ("last month", {("2026-02-01", 28)}),
        ("last December", {("2025-12-01", 31)}),
        ("in March", {("2026-03-01", 31)}),
        ("in 2024", {("2024-01-01", 366)}),
        ("summer 2025", {("2025-06-01", 92)}),
        ("the 9th of April, 2025", {("2025-04-09", 1)}),
        ("Sept. 3, 2025", {("2025-09-03", 1)}),
        ("May 2025", {("2025-05-01", 31)}),
        ("29.12.2023", {("2023-12-29", 1)}),
        ("03/04/2025", {("2025-03-04", 1), ("2025-04-03", 1)}),
        ("2025年4月9日的会议", {("2025-04-09", 1)}),
        ("we may march on", set()),
        ("version 1.2.3 and invoice 2024", set()),
    ],
)
def test_periods(text, spans):
    periods, _ = find_periods(text, NOW)
    assert {(str(period.start.date()), (period.end - period.start).days) for period in periods} == spans
