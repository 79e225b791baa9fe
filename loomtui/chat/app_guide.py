"""What a model is told of the app, so that it can say which key does a thing."""

import re

from loomtui.models.prompts import prompt
from loomtui.settings.config import Config

# In the prompt's file each key is written with the id of its binding, as in <cards.approve=a>.
KEY = re.compile(r"<([a-z_.]+)=([^>]+)>")


def guide(config: Config) -> str:
    """With the keys that are in force, which the user may have remapped."""
    return KEY.sub(lambda key: config.keys.get(key[1], key[2]).partition(",")[0], prompt("loomtui.chat", "app"))
