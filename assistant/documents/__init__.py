"""The life of a document: its versions, readers, corrections and deletion."""
