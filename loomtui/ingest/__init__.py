"""Files in, entries out. Nothing here touches the store.

`walk.py` finds the files, and `read.py` hands each, as a `Document`, to the reader that `formats.py` names for it. A
reader in `readers/` yields an `Entry` for each record, a `Problem` for each part that it cannot read, and a `Skipped`
for each that it leaves out on purpose, so that nothing is lost in silence. Readers of mail share `mail/`, and readers
of chats share `exports/`. The other modules are what several readers need: text from bytes, dates, passages and tasks.
"""
