"""A click command for a specification."""

import inspect
from collections.abc import Callable
from dataclasses import MISSING, Field
from typing import Any, Literal, get_args, get_origin

import click

from motifmill.options.base import Options, flag, repeatable


class SpecifiedCommand(click.Command):
    def __init__(self, name: str, specification: type[Options], perform: Callable[[str, Any, dict[str, Any]], None]):
        self.sections = {
            heading: [_option(each) for each in declared if each.metadata.get("cli", True)]
            for heading, declared in specification.sections().items()
        }

        def callback(subject: Any = None, **options: Any) -> None:
            if isinstance(subject, tuple):
                subject = subject[0] if len(subject) == 1 else list(subject)
            perform(name, subject, {key: value for key, value in options.items() if value != ()})

        several = specification.argument.endswith("...")
        subject = click.Argument(["subject"], metavar=specification.argument, nargs=-1 if several else 1, required=True)
        options = [option for section in self.sections.values() for option in section]
        super().__init__(
            name,
            callback=callback,
            params=[*[subject] * bool(specification.argument), *options],
            help=inspect.getdoc(specification),
        )

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, options in self.sections.items():
            with formatter.section(heading):
                formatter.write_dl([record for option in options if (record := option.get_help_record(ctx))])


def _option(declared: Field[Any]) -> click.Option:
    traits, name = declared.metadata, flag(declared.name)
    kinds = get_args(declared.type) or (declared.type,)
    if bool in kinds:
        names = f"{name}/{traits['off']}" if "off" in traits else name
        return click.Option([names, declared.name], is_flag=True, default=None, help=traits["help"])
    kind: Any = str if str in kinds else float if float in kinds else int if int in kinds else str
    if get_origin(declared.type) is Literal:
        kind = click.Choice(kinds, case_sensitive=False)
    shown = f"  [default: {declared.default}]" * (declared.default not in (MISSING, None, ()))
    return click.Option(
        [name, declared.name],
        type=kind,
        multiple=repeatable(declared),
        required=declared.default is MISSING,
        metavar=traits["metavar"],
        help=traits["help"] + shown,
    )
