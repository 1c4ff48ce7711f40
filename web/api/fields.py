"""Input fields that accept values as people type them."""

import math
from datetime import UTC, datetime
from typing import Any

from rest_framework import serializers
from rest_framework.utils.html import is_html_input


class Text(serializers.CharField):
    """A string field that refuses numbers, which DRF would convert to strings."""

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


class Verbatim(Text):
    """A string that may not be blank and is never trimmed, since offsets refer to it."""

    def __init__(self, **options: Any) -> None:
        super().__init__(trim_whitespace=False, **options)

    def to_internal_value(self, data: Any) -> str:
        text = super().to_internal_value(data)
        if not text.strip():
            self.fail("blank")
        return text


class Share(serializers.FloatField):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{"min_value": 0, "max_value": 1, **options})

    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if math.isnan(value):
            self.fail("invalid")
        return value


class Choice(serializers.ChoiceField):
    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(str(data).strip().lower().replace(" ", "_"))


class Moment(serializers.DateTimeField):
    """ISO 8601, with or without a time. 01/02/2026 is refused, since it has two readings."""

    def to_internal_value(self, value: Any) -> datetime:
        moment = super().to_internal_value(value)
        if not 1000 < moment.year < 9000:
            raise serializers.ValidationError("The year is out of range.")
        return moment.astimezone(UTC)


class Names(serializers.ListField):
    """A list of names. In a form, the field is repeated or its values are separated by commas."""

    child = Text(max_length=100)

    def get_value(self, dictionary: Any) -> Any:
        given = super().get_value(dictionary)
        in_a_form = is_html_input(dictionary) and isinstance(given, list)
        return ",".join(given) if in_a_form and all(isinstance(each, str) for each in given) else given

    def to_internal_value(self, data: Any) -> list[str]:
        if isinstance(data, str):
            if data.lstrip().startswith("["):
                raise serializers.ValidationError(
                    "In a form, repeat the field or separate names with commas."
                )
            data = [name for name in data.split(",") if name.strip()]
        return super().to_internal_value(data)
