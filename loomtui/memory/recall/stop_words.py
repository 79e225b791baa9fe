"""Words that say nothing about what a query is after. In other languages, their frequency alone discounts them."""

import re

_ENGLISH = """
    a about above after again all also am an and any anything are as at be because been before being below between
    both but by can could d did didn do does doesn doing don done down during each either else ever few for from
    further had has have having he her here hers herself him himself his how i if in into is isn it its itself just
    ll m may me might more most much must my myself no nor not now of off on once only onto or other our ours out
    over own re s same shall she should so some something such t than that the their theirs them themselves then
    there these they this those through to too under until up us ve very was wasn we were what when where whether
    which while who whom whose why will with would you your yours
"""
# How people ask about a conversation, as opposed to what was said in it.
_ASKING = """
    current currently describe discuss discussed discussing discussion happen happened kind kinds latest likely many
    mention mentioned mentioning opinion opinions please recap regarding remind said say says sort summarise summarize
    talk talked talking tell think thoughts told type types
"""

STOP_WORDS = frozenset((_ENGLISH + _ASKING).split())
# Chinese and Japanese question words and particles, and "said".
STOP_CHARACTERS = re.compile(
    "什么时候|什麼時候|为什么|什么|什麼|怎么|怎麼|哪里|哪裡|多少|我们|我們|关于|關於|[说說][了过過]|言[っい]|何[をがとで]|[的吗嗎呢吧是谁誰]"
)
