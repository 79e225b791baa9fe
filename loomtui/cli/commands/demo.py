import asyncio
import tempfile
from contextlib import ExitStack
from pathlib import Path

import click

from loomtui.cli.frame import plain_failures
from loomtui.cli.output import Output
from loomtui.domain.errors import Refused
from loomtui.settings.paths import Paths
from loomtui.settings.settings import Settings


@click.command()
@click.option(
    "--keep", metavar="DIR", type=click.Path(path_type=Path), help="Build it in this new folder, and keep it."
)
@click.option("--json", "as_json", is_flag=True, help="Only build it, keep it, and print where it is.")
def command(keep: Path | None, as_json: bool) -> None:
    """Look around a fictional founder's six weeks.

    It has a store of its own, which is removed when you quit. It needs no model, key or network.

    \b
    loomtui demo
    loomtui demo --keep /tmp/sample
    """
    from loomtui.cli.launch import open_app
    from loomtui.demo.story import build

    out = Output(as_json)
    with plain_failures(out), ExitStack() as cleanup:
        if keep and keep.exists() and any(keep.iterdir()):
            raise Refused(f"{keep} is not empty. The demo needs a folder of its own.")
        if keep or as_json:
            home = keep or Path(tempfile.mkdtemp(prefix="loomtui-demo-"))
        else:
            home = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="loomtui-demo-")))
        out.note("Playing six fictional weeks into a separate store…")
        asyncio.run(build(home))
        if as_json:
            out.result({"home": home.absolute()}, "")
        else:
            open_app(Settings(Paths.under(home)), badge="fictional demo")
