"""A settings class read as a list of choices, from which forms, flags and links are made."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from markerscope.errors import InputError, listed
from markerscope.records import Settings


@dataclass(frozen=True)
class Choice:
    name: str
    title: str
    description: str
    kind: Literal["boolean", "integer", "number", "string", "array"]
    default: Any
    options: tuple[Any, ...]  # Empty unless the value, or each item of an array, is one of a few.
    optional: bool
    minimum: float | None
    maximum: float | None


@cache
def choices_of(settings: type[Settings]) -> dict[str, Choice]:
    properties = settings.model_json_schema()["properties"]
    choices = {}
    for name, field in settings.model_fields.items():
        schema, *alternatives = properties[name].get("anyOf", [properties[name]])
        choices[name] = Choice(
            name=name,
            title=field.title or name,
            description=field.description or "",
            kind=schema["type"],
            default=field.default,
            options=tuple(schema.get("items", schema).get("enum", ())),
            optional=bool(alternatives),
            minimum=schema.get("minimum", schema.get("exclusiveMinimum")),
            maximum=schema.get("maximum", schema.get("exclusiveMaximum")),
        )
    return choices


def changes_in(settings: Settings) -> dict[str, Any]:
    """The choices that differ from the defaults."""
    fields = type(settings).model_fields
    return {name: value for name, value in settings if value != fields[name].default}


def settings_as_text(settings: Settings) -> dict[str, str]:
    """The changed choices, each as text for a link."""
    changes = changes_in(settings).items()
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in changes}


def settings_from_text[SomeSettings: Settings](
    settings: type[SomeSettings], texts: Mapping[str, str]
) -> SomeSettings:
    choices = choices_of(settings)
    if unknown := texts.keys() - choices.keys():
        raise InputError(f"There is no setting called {listed(sorted(unknown))}.")
    values = {}
    for name, text in texts.items():
        is_text = choices[name].kind == "string" and not (choices[name].optional and text == "null")
        try:
            values[name] = text if is_text else json.loads(text)
        except ValueError:
            raise InputError(f"'{text}' is not a value for the setting '{name}'.") from None
    return settings(**values)
