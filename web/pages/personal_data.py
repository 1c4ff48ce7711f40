"""Applies the personal data policy to pages that show stored rows without masking them first.

Those are the admin's, and past conversations, which may be older than the policy or a withdrawn consent.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote

from django.http import HttpRequest

from defense.policy import Rules, rules_for
from retrieval.masks import mask
from tenancy.signed_in import viewers_of

# Admin routes that are not masked, since an email address there is an account's name or a setting.
_ADMINISTRATIVE = ("tenancy_", "trust_person", "trust_maildomain", "feedback_languagemodel")
# Text is masked between tags, and in the attributes that carry stored text.
_CARRYING = [f'name="{name}" value="' for name in ("quote", "question", "name", "aliases")]
_TEXT = re.compile(
    r"(?<=>)[^<>]+|(?:"
    + "|".join(f"(?<={each})" for each in [*_CARRYING, 'aria-label="', 'title="'])
    + ')[^"]+'
)
_SEARCH_LINK = re.compile(r'(?<=/search\?q=)[^&"<>\s]+')


def masked_pages(get_response: Callable[[HttpRequest], Any]) -> Callable[[HttpRequest], Any]:
    def respond(request: HttpRequest) -> Any:
        response = get_response(request)
        media_type = response.get("Content-Type", "").partition(";")[0]
        if media_type not in ("text/html", "text/csv") or not _shows_stored_text(request):
            return response
        finders = [rules.spans for rules in rules_of(request)]

        def masked(content: bytes) -> bytes:
            text = content.decode()
            if media_type == "text/csv":
                return mask(text, finders).encode()
            text = _SEARCH_LINK.sub(lambda query: quote(mask(unquote(query[0]), finders)), text)
            return _TEXT.sub(lambda shown: mask(shown[0], finders), text).encode()

        if response.streaming:
            response.streaming_content = map(masked, response.streaming_content)
        else:
            response.content = masked(response.content)
        return response

    return respond


def _shows_stored_text(request: HttpRequest) -> bool:
    if not ((route := request.resolver_match) and request.user.is_authenticated):
        return False
    name = route.url_name or ""
    return name == "conversation" or (route.namespace == "admin" and not name.startswith(_ADMINISTRATIVE))


def rules_of(request: HttpRequest) -> list[Rules]:
    """Returns the rules of each of the person's organizations, since one list can mix their rows."""
    viewers = viewers_of(request)
    of_organization = {viewer.organization_id: viewer for viewer in viewers}
    return [
        rules_for(
            replace(one, groups=tuple(g for v in viewers if v.organization_id == key for g in v.groups))
        )
        for key, one in of_organization.items()
    ]
