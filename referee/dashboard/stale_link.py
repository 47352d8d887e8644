"""What a browser is shown when its link does not let it in. It may fetch nothing, so all of it is here."""

from __future__ import annotations

import base64
import hashlib
from html import escape

from fastapi.responses import HTMLResponse

_STYLE = "body { max-width: 30rem; margin: 20vh auto; padding: 0 1.5rem; font: 1.2rem/1.4 system-ui, sans-serif; }"
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
_POLICY = f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; frame-ancestors 'none'"
_HEAD = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="dark">
<title>Table Referee</title>
<style>{_STYLE}</style>
"""


def notice_page(title: str, text: str, status: int = 401) -> HTMLResponse:
    page = f"{_HEAD}<h1>{escape(title)}</h1>\n<p>{escape(text)}\n</html>\n"
    return HTMLResponse(page, status, {"Content-Security-Policy": _POLICY})


def stale_link_page() -> HTMLResponse:
    return notice_page(
        "Scan the code again",
        "This link is not for the game that is being played now. On its screen, choose \u201cJoin by phone\u201d and "
        "scan your code. On the computer that runs it, open the link that it printed.",
    )
