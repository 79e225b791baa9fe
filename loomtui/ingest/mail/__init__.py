"""One mail message, whether it came from a file or a server.

`message.py` makes the entries, from what `headers.py` and `parts.py` read. `quotes.py` parts the sender's own words
from older mail, at the lines that `intros.py` finds. `folders.py` says what a mail's place means. The words that these
look for, in each language, are in `phrases.py`.
"""
