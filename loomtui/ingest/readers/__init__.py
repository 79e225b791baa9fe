"""One module for each file format.

Each has a function `read(document)`, which yields the entries of one file and never touches the store. To add a format,
write such a module and name it in `ingest/formats.py`. Mail is taken apart in `ingest/mail/`, and the exports of chat
programs in `ingest/exports/`.
"""
