"""The prompts that Open WebUI sends on its own: for a title, tags, follow-ups, search queries and so on.

Nothing in the request marks them, so they are known by their form. Each gets a constant that says "none",
and the client falls back on its default. Since no part of a prompt is run, stored or repeated, imitating
one gains nothing.
"""

import json
import re
from collections.abc import Sequence

_NONE: dict[str, str | list[str]] = {
    "title": "",
    "tags": [],
    "follow_ups": [],
    "queries": [],
    "text": "",  # autocompletion
    "prompt": "",  # for an image
}
_JSON_KEY = re.compile(r'\{\s*"(\w+)"\s*:')
_EMOJI = "Your task is to reflect the speaker's likely facial expression"


def housekeeping_reply(system: Sequence[str], said: Sequence[str]) -> str | None:
    """Returns the reply to a housekeeping prompt, or None if the messages are a person's chat."""
    if len(said) != 1:
        return None
    if any(text.startswith("Available Tools:") and '"tool_calls"' in text for text in system):
        return json.dumps({"tool_calls": []})
    if said[0].startswith(_EMOJI):
        return ""
    # A question about an attached file also starts with "### Task:", but it wraps no transcript.
    task, _, transcript = said[0].partition("<chat_history>")
    if not transcript.endswith(("</chat_history>", "# Output:")):
        return None
    asked = {key: _NONE[key] for key in _JSON_KEY.findall(task) if key in _NONE}
    return json.dumps(asked) if asked or task.startswith("### Task:") else None
