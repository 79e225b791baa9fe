"""Within a long meeting or chat, prefers the stretch in which the query's subject was under discussion.

A word of the query turns up all over an hour of talk. Where several good matches lie close together, people were
speaking about it, and the turns among them are likelier answers than a lone mention elsewhere.
"""

import numpy as np

from loomtui.memory.recall.catalog import Catalog, Mask, Rows, Values

_SHORT, _LONG = 40, 150  # messages; a short exchange has one subject anyway
_REACH = 10  # messages
_SOFTNESS = 1.5  # log-odds by which a match must be better to count for e times as much
_FLOOR = 0.05
_IN_A_GROUP, _BETWEEN_TWO = 8.0, 1.5  # Two people drift from subject to subject. A group has an agenda.
_COMPARED = 300


def in_long_exchange(catalog: Catalog, rows: Rows) -> Mask:
    long: Mask = catalog.exchange_size[catalog.exchange[rows]] > _SHORT
    return long


def focused(catalog: Catalog, rows: Rows, scores: Values) -> Values:
    """The same scores, handed out anew within each long exchange. So no exchange gains on anything outside it."""
    result = scores.copy()
    exchanges = catalog.exchange[rows]
    for exchange in np.unique(exchanges[in_long_exchange(catalog, rows)]):
        members = np.flatnonzero(exchanges == exchange)
        members = members[np.argsort(-scores[members], kind="stable")][:_COMPARED]
        own, turn = scores[members], catalog.turn[rows[members]]
        density = np.exp(-np.abs(turn[:, None] - turn) / _REACH) @ np.exp((own - own[0]) / _SOFTNESS)
        density[0] = density.max()  # The best match stays first, wherever it is.
        weight = _IN_A_GROUP if len(np.unique(catalog.author[rows[members]])) > 2 else _BETWEEN_TWO
        weight *= min(1, (catalog.exchange_size[exchange] - _SHORT) / (_LONG - _SHORT))
        order = np.argsort(-(own + weight * np.log(density / density[0] + _FLOOR)), kind="stable")
        result[members[order]] = own
    return result
