"""What an Obsidian vault's settings say about a note in it."""

from loomtui.ingest.document import Document

_TEMPLATE_SETTINGS = {"templates.json": "folder", "plugins/templater-obsidian/data.json": "templates_folder"}


def is_template(document: Document) -> bool:
    """Whether it is in the folder that the settings name for templates, or else in one that is called so."""
    folders = document.path.parent.parts
    for depth in range(len(folders) + 1):
        settings = f"{'../' * depth}.obsidian"
        if document.json_beside(f"{settings}/app.json") is None:
            continue
        within = folders[len(folders) - depth :]
        named = []
        for file, key in _TEMPLATE_SETTINGS.items():
            values = document.json_beside(f"{settings}/{file}")
            if isinstance(values, dict) and (folder := str(values.get(key) or "").strip("/")):
                named.append(f"{folder}/")
        if named:
            return f"{'/'.join(within)}/".startswith(tuple(named))
        return any(name.lower().lstrip("_0123456789.- ") == "templates" for name in within)
    return False
