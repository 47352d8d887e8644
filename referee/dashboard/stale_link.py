"""What a browser is shown when its link is not one of this game's. It may fetch nothing, so all of it is here."""

from __future__ import annotations

import base64
import hashlib

from fastapi.responses import HTMLResponse

_STYLE = "body { max-width: 30rem; margin: 20vh auto; padding: 0 1.5rem; font: 1.2rem/1.4 system-ui, sans-serif; }"
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
_POLICY = f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; frame-ancestors 'none'"
_PAGE = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="dark">
<title>Table Referee</title>
<style>{_STYLE}</style>
<h1>Scan the code again</h1>
<p>This link is not for the game that is being played now.
<p>On its screen, choose <b>Join by phone</b> and scan your code. On the computer that runs it, open the link that it
printed.
</html>
"""


def stale_link_page() -> HTMLResponse:
    return HTMLResponse(_PAGE, 401, {"Content-Security-Policy": _POLICY})
