"""Names for content: the one that git gives to a file's bytes, and a short one for anything."""


def blob_id(data: bytes) -> str:
    try:
        from _sha1 import sha1  # type: ignore[import-not-found]  # hashlib loads OpenSSL first
    except ImportError:
        from hashlib import sha1
    return str(sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest())


def short_hash(content: str | bytes, length: int = 16) -> str:
    """Stored names and keys are made of these, so a change here needs a migration."""
    import hashlib  # it loads OpenSSL, which most commands never need

    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:length]
