"""A fictional sample to look around in, for `loomtui demo`.

`sample/` holds six weeks of mail, notes and calendars. `story.py` plays them, day by day, through the real intake and
ticks into a store of its own, and adds what the user would have typed. `post.py` stands in for the mail account, so
that an approved reply is saved in a folder and never sent.
"""
