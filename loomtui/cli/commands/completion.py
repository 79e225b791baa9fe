import click
from click.shell_completion import get_completion_class

from loomtui.cli.frame import with_output
from loomtui.cli.output import Output


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@with_output
async def command(out: Output, shell: str) -> None:
    """Print the script that gives your shell completion.

    \b
    loomtui completion bash > ~/.local/share/bash-completion/completions/loomtui
    loomtui completion zsh > ~/.zfunc/_loomtui
    loomtui completion fish > ~/.config/fish/completions/loomtui.fish
    """
    completion = get_completion_class(shell)
    assert completion is not None
    script = completion(click.get_current_context().find_root().command, {}, "loomtui", "_LOOMTUI_COMPLETE").source()
    out.result({"shell": shell, "script": script}, script)
