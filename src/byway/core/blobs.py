"""The name that git gives to a file's bytes."""


def blob_id(data: bytes) -> str:
    try:
        from _sha1 import sha1  # type: ignore[import-not-found]  # hashlib loads OpenSSL first
    except ImportError:
        from hashlib import sha1
    return str(sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest())
