"""`reportgen examples`."""

import click


@click.command()
def examples() -> int:
    """Show the teaching figures and worked examples, in Python and R."""
    raise click.UsageError("Not available.")
