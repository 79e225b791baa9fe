"""The English forms that a stemmer cannot connect. People ask "what did she buy" about "I bought"."""

_IRREGULAR = """
    become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
    choose chose chosen, come came, deal dealt, draw drew drawn, drink drank, drive drove driven, eat ate eaten,
    fall fell fallen, feed fed, feel felt, fight fought, find found, fly flew flown, forget forgot forgotten,
    freeze froze frozen, get got gotten, give gave given, go went gone, grow grew grown, hang hung, hear heard,
    hide hid hidden, hold held, keep kept, know knew known, lead led, learn learnt, leave left, lend lent, lose lost,
    make made, mean meant, meet met, pay paid, ride rode ridden, run ran, see saw seen, seek sought, sell sold,
    send sent, shoot shot, sing sang sung, sit sat, sleep slept, speak spoke spoken, spend spent, steal stole stolen,
    swim swam, take took taken, teach taught, think thought, throw threw thrown, understand understood, wake woke,
    wear wore worn, win won, withdraw withdrew withdrawn, write wrote written,
    child children kid, man men, person people, woman women
"""
_FORMS = {form: tuple(group.split()) for group in _IRREGULAR.split(",") for form in group.split()}
# Nobody who promises says "promise".
_FORMS |= dict.fromkeys(("promise", "promised", "promises", "committed"), ("I'll", "I will", "we'll", "we will"))


def other_forms(word: str) -> tuple[str, ...]:
    return tuple(form for form in _FORMS.get(word.lower(), ()) if form != word.lower())
