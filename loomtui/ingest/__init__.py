"""Files in, entries out. `formats.py` lists the readers; nothing here touches the store."""
