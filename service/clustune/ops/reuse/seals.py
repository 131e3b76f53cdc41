"""Encrypts the exact part of a session file under a key that only the table's own rows give."""

import hashlib
import secrets
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable

import numpy as np
import orjson
lazy from cryptography.exceptions import InvalidTag
lazy from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from clustune.engine.base.columns import Column, NumberColumn, VectorColumn

MOST_BYTES = 16 * 2**20
"""Of the content."""
_SALT_BYTES = 12
"""It makes each key new, so it can be the nonce too."""


def seal(content: bytes, columns: Iterable[Column]) -> str:
    salt = secrets.token_bytes(_SALT_BYTES)
    hidden = AESGCM(_key(columns, salt)).encrypt(salt, zlib.compress(content), None)
    return b64encode(salt + hidden).decode()


def unseal(sealed: str, columns: Iterable[Column]) -> bytes | None:
    """None if the rows are others, or the seal is damaged."""
    try:
        raw = b64decode(sealed)
        salt, hidden = raw[:_SALT_BYTES], raw[_SALT_BYTES:]
        packed = AESGCM(_key(columns, salt)).decrypt(salt, hidden, None)
        return zlib.decompressobj().decompress(packed, MOST_BYTES)
    except InvalidTag, ValueError, zlib.error:
        return None


def _key(columns: Iterable[Column], salt: bytes) -> bytes:
    """By scrypt, which makes it slow to try guesses at a row or two that one lacks."""
    digest = hashlib.sha256()
    for column in sorted(columns, key=lambda each: each.name):
        if isinstance(column, NumberColumn):
            # Twelve digits or so, which survive being written out and read again.
            values = column.values[~column.blank].astype("<f8") + 0.0
            cells, levels = (values.view("<u8") + 2**11) >> 12, None
        elif isinstance(column, VectorColumn):
            cells, levels = np.packbits(column.directions > 0), None  # Signs survive rounding.
        else:
            cells, levels = column.codes.astype("<i4"), column.levels
        digest.update(orjson.dumps([column.name, len(column), levels]))
        digest.update(column.blank.tobytes() + cells.tobytes())
    return hashlib.scrypt(digest.digest(), salt=salt, n=2**15, r=8, p=1, maxmem=2**26, dklen=32)
