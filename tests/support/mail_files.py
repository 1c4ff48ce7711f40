"""Messages and mailboxes, built as mail programs save them."""

import struct
from email.message import EmailMessage

ANA = "Ana Prado <ana@ipe.example>"
_END, _NONE = 0xFFFFFFFE, 0xFFFFFFFF


def eml(text="Segue.", html=None, attachments=None, **headers):
    message = EmailMessage()
    usual = {"From": ANA, "Subject": "Entrega", "Date": "Mon, 03 Mar 2025 10:00:00 -0300"}
    for name, value in (usual | headers).items():
        message[name.replace("_", "-")] = value
    message.set_content(text)
    if html:
        message.add_alternative(html, subtype="html")
    for name, data in (attachments or {}).items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    if attachments:
        message.set_boundary(f"boundary-{len(message.as_bytes())}")
    return message.as_bytes()


def mbox(*messages):
    opening = b"From ana@ipe.example Mon Mar  3 13:00:00 2025\n"
    return b"".join(opening + each.replace(b"\nFrom ", b"\n>From ") + b"\n" for each in messages)


def msg(text, attachments=None, headers=""):
    """An attachment is bytes, or the text of an attached message."""
    return compound_file(_message(text, attachments or {}, headers, 32))


def _message(text, attachments, headers, header_size):
    values = {0x001A: "IPM.Note", 0x0037: "Entrega", 0x1000: text, 0x007D: headers}
    storage = _properties(values | {0x0C1A: "Ana Prado", 0x5D01: "ana@ipe.example"}, header_size)
    for number, (name, content) in enumerate(attachments.items()):
        if isinstance(content, bytes):
            inner = _properties({0x3707: name, 0x3701: content}, 8)
        else:
            inner = _properties({0x3001: name}, 8) | {"__substg1.0_3701000D": _message(content, {}, "", 24)}
        storage[f"__attach_version1.0_#{number:08X}"] = inner
    return storage


def _properties(values, header_size):
    table, streams = bytes(header_size), {}
    for pid, value in values.items():
        kind, data = (0x0102, value) if isinstance(value, bytes) else (0x001F, value.encode("utf-16-le"))
        table += struct.pack("<HHIQ", kind, pid, 6, len(data))
        streams[f"__substg1.0_{pid:04X}{kind:04X}"] = data
    return streams | {"__properties_version1.0": table}


def compound_file(root):
    """[MS-CFB], for streams under 4,096 bytes."""
    entries, small, small_chain = [], bytearray(), []

    def add(name, content, sibling):
        number = len(entries)
        entries.append(None)
        child, start, size = _NONE, _END, 0
        if isinstance(content, dict):
            for inner in content.items():
                child = add(*inner, child)
        elif content:
            start, size = _append(small, small_chain, content, 64), len(content)
        entries[number] = [name, 1 if isinstance(content, dict) else 2, sibling, child, start, size]
        return number

    add("Root Entry", root, _NONE)
    body, chain = bytearray(), [0xFFFFFFFD]
    entries[0][1], entries[0][4:] = 5, [_append(body, chain, small, 512), len(small)]
    small_table = _table(small_chain)
    small_table_at = _append(body, chain, small_table, 512)
    directory = b"".join(
        struct.pack("<64sHBBIII36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, _NONE, *rest)
        for name, kind, *rest in entries
    )
    places = (
        1,
        _append(body, chain, directory, 512),
        0,
        4096,
        small_table_at,
        len(small_table) // 512,
        _END,
        0,
    )
    header = struct.pack("<8s16x5H10x8I", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 62, 3, 0xFFFE, 9, 6, *places)
    return (header + bytes(4)).ljust(512, b"\xff") + _table(chain) + body


def _append(space, chain, data, sector):
    start, count = len(chain), -(-len(data) // sector)
    space += data.ljust(count * sector, b"\0")
    chain += [*range(start + 1, start + count), _END]
    return start


def _table(chain):
    return struct.pack(f"<{len(chain)}I", *chain) + b"\xff" * (-4 * len(chain) % 512)
