"""Calendars: CalDAV to read and write, or an ICS address to read."""
