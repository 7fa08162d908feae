"""The `markerscope` command."""

import atexit
import gc
from importlib import import_module
from typing import Any

import click

from markerscope.errors import InputError

_COMMANDS = ["app", "genes", "markers", "categories", "compare", "report", "predict"]


class _Commands(click.Group):
    """Imports only the command that is run, and turns a refusal into a message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> Any:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise  # Click ends quietly when the reader of its output has gone.
        except OSError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands, invoke_without_command=True)
@click.version_option(package_name="markerscope")
@click.pass_context
def main(context: click.Context) -> None:
    """Marker genes and gene categories from expression data. Alone, it starts the app."""
    atexit.register(gc.freeze)  # Else Python spends 0.3 s collecting garbage on its way out.
    if context.invoked_subcommand is None:
        from markerscope.cli.app import command

        context.invoke(command)
