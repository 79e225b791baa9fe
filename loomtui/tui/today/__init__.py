"""Today, the view that the chat pane opens on. `view.py` shows it and takes the keys, and `rows.py` draws its lines."""
