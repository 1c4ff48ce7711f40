"""Input fields that accept values as people type them."""

import math
from datetime import UTC, datetime
from typing import Any

from rest_framework import serializers


class Text(serializers.CharField):
    """A string, and not a number made into one."""

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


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
    """A list; in a form, the field repeated or its values separated by commas."""

    child = Text(max_length=100)

    def to_internal_value(self, data: Any) -> list[str]:
        if isinstance(data, str):
            data = [data]
        if isinstance(data, list) and all(isinstance(each, str) for each in data):
            if any(each.lstrip().startswith("[") for each in data):
                raise serializers.ValidationError(
                    "In a form, repeat the field or separate names with commas."
                )
            data = [name for each in data for name in each.split(",") if name.strip()]
        return super().to_internal_value(data)
