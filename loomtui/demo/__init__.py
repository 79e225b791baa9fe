"""A fictional sample to look around in. `story.py` plays the files in `sample/` into a store of its own."""
