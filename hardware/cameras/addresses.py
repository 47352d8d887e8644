"""The addresses of network cameras, as people type them."""

from __future__ import annotations

import re

# With no scheme, only a number, a port or `.local` tells a host from the first folder of a file's path.
_BARE_ADDRESS = re.compile(
    r"""(?:[^/\s]+@)?
        (?: (?:[\w.-]+|\[[0-9a-f:]+\]):(?P<port>\d{2,5}) | \d{1,3}(?:\.\d{1,3}){3} | [\w.-]+\.local | localhost )
        (?:[/?].*)?""",
    re.VERBOSE | re.IGNORECASE,
)
_RTSP_PORTS = ("554", "8554")
_HOST = re.compile(r"(?<=://)(?:\[[^\]]*\]|[^:/]*)")


def is_address(source: str) -> bool:
    return "://" in source


def with_scheme(text: str) -> str:
    """Phones show their address with no `http://`. Any other text is left as it is."""
    if is_address(text) or not (bare := _BARE_ADDRESS.fullmatch(text)):
        return text
    return f"{'rtsp' if bare['port'] in _RTSP_PORTS else 'http'}://{text}"


def without_secrets(address: str) -> str:
    return re.sub(r"(?<=://).*@|\?.*", "", address)


def differ_only_in_host(address: str, other: str) -> bool:
    """A router gives a phone a new number from time to time, but its app keeps its port and path."""
    if not (is_address(address) and is_address(other)):
        return False
    return _HOST.sub("", without_secrets(address)) == _HOST.sub("", without_secrets(other))
