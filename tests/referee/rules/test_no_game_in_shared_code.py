import re
from pathlib import Path

import referee

RULE_ID = re.compile(r"\b(LI|OA|W3|W7|W10|W11)-[A-Z0-9]")
OWN = {"w10_w11", "li", "oa", "w3", "w7", "house.py", "format1"}  # each game's rules, its settings, and its old records


def test_only_a_games_own_package_cites_its_rules():
    sources = [path for path in Path(referee.__file__).parent.rglob("*") if path.suffix in (".py", ".js", ".html")]
    citing = {path for path in sources if RULE_ID.search(path.read_text(encoding="utf-8"))}
    assert citing
    assert [path.name for path in citing if not OWN & set(path.parts[-3:])] == []
