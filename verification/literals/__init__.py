"""Figures in a text, by value."""

import re


def extract(text: str, language: str) -> set[float]:
    group, point = (".", ",") if language == "pt" else (",", ".")
    figures = re.findall(rf"\d+(?:[{group}]\d{{3}})*(?:[{point}]\d+)?", text)
    return {float(figure.replace(group, "").replace(point, ".")) for figure in figures}
