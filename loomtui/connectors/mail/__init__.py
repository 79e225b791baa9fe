"""Mail: IMAP or a Maildir to read, SMTP to send."""
