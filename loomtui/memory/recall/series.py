"""A repeating event has a record for each date, but a search finds it once."""

from datetime import datetime

import numpy as np

from loomtui.memory.recall.catalog import Catalog, Mask

_FEWEST_DATES = 3  # Two records of one event are more often its invitation and its place in the calendar.
_LONG_AGO = 1e10  # seconds, which put every past date behind every coming one


def one_date_each(catalog: Catalog, allowed: Mask, around: datetime) -> Mask:
    """`allowed` with only one date of each series: its first from `around` on, or else its last."""
    rows = np.flatnonzero(allowed & catalog.labelled(catalog.kind, ["event"]))
    if len(rows) < _FEWEST_DATES:
        return allowed
    ahead = catalog.time[rows] - around.timestamp()
    rows = rows[np.lexsort((-catalog.id[rows], np.where(ahead < 0, _LONG_AGO - ahead, ahead)))]
    _, nearest, series, dates = np.unique(catalog.thread[rows], True, True, True)
    kept = allowed.copy()
    kept[rows[dates[series] >= _FEWEST_DATES]] = False
    kept[rows[nearest]] = True
    return kept
