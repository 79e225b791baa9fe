"""Reading a thread, and writing a mail.

`thread.py` lists a thread's mails above the chosen one, which `drawing.py` draws. Writing, replying and forwarding all
open `compose.py`, with its address, subject and file lines from `fields.py`. `free_times.py` puts the user's free times
into the text. Nothing is sent from here: writing ends in a card, which `loom.mail` makes.
"""
