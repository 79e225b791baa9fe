import pytest

from loomtui.settings.config import ConfigError
from loomtui.settings.settings import Settings


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('[me]\nname = "Sam\n', "line 2, key name"),
        ('[me]\nname = "Sam"\n\naddresses = 3\n', "line 4, key me.addresses"),
        ('[me]\n# where\ntimezone = "Mars/Olympus"\n', "line 3, key me.timezone"),
        ('[me]\nname = "Sam"\n[model]\nname = "x"\ncontext_window = "big"\n', "line 5, key model.context_window"),
        ('[me]\nnmae = "Sam"\n', "line 2, key me.nmae: no such setting"),
        ('[me]\n[model]\napi_base = "http://localhost"\n', "line 2, key model.name: this setting is missing"),
        ('[model]\nname = "x"\napi_key = "sk-secret"\n', "line 3, key model.api_key: secrets do not belong"),
        ("\n[modle]\n", "line 2, key modle"),
    ],
)
def test_a_broken_config_names_its_line_and_key(home, text, complaint):
    (home / "config.toml").write_text(text)
    with pytest.raises(ConfigError, match=complaint) as raised:
        Settings()
    assert "sk-secret" not in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_reads_as_windows_saves_it(home, encoding):
    (home / "config.toml").write_text('[me]\nname = "Zoë"\n[keys]\ncards.approve = "y"\n', encoding, newline="\r\n")
    config = Settings().config
    assert (config.me.name, config.keys) == ("Zoë", {"cards.approve": "y"})


def test_a_change_keeps_comments_and_a_bad_one_changes_nothing(home):
    (home / "config.toml").write_text('# mine\n[me]\nname = "Sam"  # short\n')
    settings = Settings()

    settings.update({"me.name": "Samira", "app.theme": "terminal"})
    with pytest.raises(ConfigError):
        settings.update({"me.timezone": "Nowhere"})

    assert (home / "config.toml").read_text() == '# mine\n[me]\nname = "Samira"  # short\n\n[app]\ntheme = "terminal"\n'
    assert settings.config.app.theme == "terminal"
