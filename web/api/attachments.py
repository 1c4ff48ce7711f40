"""Reading a chat without its attachments, which clients send again with every later message."""

import re
from collections.abc import Mapping
from io import BytesIO
from typing import IO, Any

from web.api.base import JSONParser, TooLarge

LARGEST_TEXT = 2 * 2**20

_BLOCK = 2**20
_KEPT = 4096  # characters of each attachment; a short one may be something that a person typed
_ESCAPE = rb"\\[/nr]|\\u00(?:2[BbFf]|3[Dd])"  # how JSON encoders write base64's / + = and line breaks
_ATTACHMENT = re.compile(
    rb"""(?x)
    ( (?: ;base64, | data"\s?:\s?" )      # a data URL, or the bare data of a sound or a file
      (?: [\w+/=-] | %b ){%d}+ )
    (?: [\w+/=-]++ | %b )++
    """
    % (_ESCAPE, _KEPT, _ESCAPE)
)
_OVERLAP = 7 * _KEPT  # holds the start of an attachment that a block cut, even if all of it is escaped


class ChatParser(JSONParser):
    """Shortens attachments as it reads, so that they neither fill memory nor count against the limit."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        body = bytearray()
        while block := stream.read(_BLOCK):
            body[-_OVERLAP:] = _ATTACHMENT.sub(rb"\1", body[-_OVERLAP:] + block)
            if len(body) > LARGEST_TEXT:
                raise TooLarge({"messages": [f"The text is over the limit of {LARGEST_TEXT} bytes."]})
        return super().parse(BytesIO(body), media_type, parser_context)
