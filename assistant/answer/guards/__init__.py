"""The checks applied to a question and its verified answer before the asker sees anything."""
