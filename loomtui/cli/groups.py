"""A command that lists by itself, and has subcommands for changing what it lists."""

import click


class ListingGroup(click.Group):
    """`loomtui owed --json` means `loomtui owed list --json`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        bare = not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names)
        return super().parse_args(ctx, ["list", *args] if bare else args)
