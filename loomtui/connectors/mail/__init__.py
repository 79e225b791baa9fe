"""The mail connector: IMAP or a Maildir to read, and SMTP to send.

`connector.py` reads, drafts, sends and archives through the interface in `mailbox.py`, which `imap.py` and `maildir.py`
implement. An outgoing mail is built by `compose.py`, with its files from `attachments.py`, and is handed over by
`smtp.py`. The settings are in `options.py`.
"""
