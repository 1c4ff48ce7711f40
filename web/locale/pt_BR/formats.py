"""Numeric date formats. Django's own spell out the month, with a capital that Portuguese does not use."""

DATE_FORMAT = "d/m/Y"
DATETIME_FORMAT = "d/m/Y H:i"
