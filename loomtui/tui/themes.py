"""The app's own themes. Any of Textual's can be named in the config too."""

from dataclasses import replace

from textual.theme import BUILTIN_THEMES, Theme

# For themes that do not set them.
VARIABLES = {"pane-border": "#808080", "row-cursor": "#808080 30%"}

_TERMINAL = {"pane-border": "ansi_bright_black", "row-cursor": "ansi_default", "border-blurred": "ansi_bright_black"}

THEMES = (
    Theme(
        name="loom-dark",
        dark=True,
        primary="#7fb4e6",
        secondary="#7cc5bd",
        accent="#d0a2e8",
        warning="#e5b567",
        error="#ef8080",
        success="#97c779",
        foreground="#d9dde3",
        background="#15181d",
        surface="#1e232b",
        panel="#272e38",
        variables={"pane-border": "#444d5a", "row-cursor": "#2a3a4e", "border-blurred": "#444d5a"},
    ),
    Theme(
        name="loom-light",
        dark=False,
        primary="#1d5fa3",
        secondary="#17706b",
        accent="#7d3fa6",
        warning="#8f5c00",
        error="#b52b2b",
        success="#2f7025",
        foreground="#20252c",
        background="#fbfaf7",
        surface="#f0eee8",
        panel="#e4e1d9",
        variables={"pane-border": "#b4b2ab", "row-cursor": "#d9e6f4", "border-blurred": "#b4b2ab"},
    ),
    *(
        replace(theme, name=name, accent="ansi_magenta", variables=theme.variables | _TERMINAL)
        for name, theme in (("terminal", BUILTIN_THEMES["ansi-dark"]), ("terminal-light", BUILTIN_THEMES["ansi-light"]))
    ),
)
