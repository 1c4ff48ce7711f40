"""The pages for people who ask: chat, search, checking a text, and documents."""
