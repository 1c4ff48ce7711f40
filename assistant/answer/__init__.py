"""From a question to its stored answer, in layers: types, evidence, reader, drafts, guards, record."""
