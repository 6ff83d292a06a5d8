"""Names for content: the one that git gives to a file's bytes, and a short one for text."""


def blob_id(data: bytes) -> str:
    try:
        from _sha1 import sha1  # type: ignore[import-not-found]  # hashlib loads OpenSSL first
    except ImportError:
        from hashlib import sha1
    return str(sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest())


def short_hash(text: str) -> str:
    import hashlib  # it loads OpenSSL, which most commands never need

    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:16]
