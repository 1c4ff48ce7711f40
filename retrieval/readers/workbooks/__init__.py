"""Workbooks. Each format gives `cells.Sheet`s, which `reading` reads alike."""
