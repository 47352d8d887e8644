"""Brings the many ways in which players say a thing to one word each, so that few patterns can read them all."""

from __future__ import annotations

import re
from functools import lru_cache

_MARKS = {
    r"(?<=\d) ?(?:[\"\u201d\u2033]|''|inch(?:es)?\b)|(?<=\d)in\b": "",
    r"['\u2019]": "",
    r"(?<!\w)[-\u2212\u2013](?=d?\d| \d+$)": " minus ",
    r"(?<=d[36]) ?\+ ?(?=\d)": "+",
    r"(?<!d[36])\+ ?(?=d?\d)": " plus ",
    r"&|\+(?= ?[a-z])": " and ",
    r"/": " or ",
    r"[(),;:!_-]|\.(?!\d)": " ",
}
# In order, so a longer saying comes before any word of it.
_SAYINGS = {
    "1": "one",
    "2": "two",
    "3": "three",
    "6": "six",
    "1 model": "an? (?:dead |destroyed |slain )?model",
    "cannot": "can ?n?o?t|may not|unable to",
    "enemy": "enem(?:y|ies|ys)(?: units?)?|opponent ?s?|foes?",
    "models": "(?:dead|destroyed|slain|other) models?|other units|model",
    "passengers": "(?:units?|models|troops) (?:inside|aboard)|embarked units?|passenger",
    "turn_1": "(?:turn|round|t) ?1|(?:first|1st) (?:battle )?(?:turn|round)",
    "shoot": "(?:it|its|has) shot(?! at)|shoots|shooting|fires?|firing|fired",
    "hurt": "(?:being |getting )?shot(?: at)?|los(?:es|ing) (?:1 )?models|tak(?:es|ing) casualties",
    "deep_strike": "deep ?strik(?:es?|ing)|ds",
    "reserve": "(?:strat(?:egic)? )?reserves?",
    "arrive": "arriv(?:es|ing)|comes? (?:in|on|down)",
    "redeploy": "re ?deploy(?:s|ed)?",
    "teleport": "teleport(?:s|ing)|sets? up again",
    "deploy": "deploys",
    "infiltrate": "infiltrat(?:es|ors?|ion)",
    "scout": "scouts",
    "advance": "adv|advanc(?:es|ed|ing)|runs?|running|ran",
    "charge": "charg(?:es|ing)",
    "fall_back": "(?:falls?|falling|fell|fallen) ?back|retreat(?:s|ed|ing)?",
    "disembark": "disembark(?:s|ed|ing)|(?:gets?|getting) out",
    "move": "(?:makes? an? )?(?:normal )?mov(?:es?|ed|ing)",
    "movement": "m|mv|speed",
    "surge": "surges",
    "react": "react(?:s|ive|ion)",
    "revive": "revives|res|rez|(?:resurrect|reanimate|regrow|restore)s?|brings? back",
    "return": "returns|(?:go(?:es)?|comes?|put) back|re ?enters?",
    "through": "thru|over(?! \\d)",
    "terrain": "walls|ruins|buildings",
    "fixed": "auto(?:matic(?:ally)?)?|always|flat|no roll|(?:instead of|without) rolling",
    "test": "(?:(?:must|takes?) )?(?:desperate escapes?(?: tests?)?|(?:roll|test)s?(?= to fall_back))",
    "stops": "stop|prevents?",
    "plus": "adds?|increases?|increased",
    "beyond": "more than|over|outside",
    "towards": "towards?(?: the)?(?: closest| nearest)? enemy",
    "and": "(?:and )?then",
    "when": "whenever|(?:even )?if",
}
# They change no meaning. Every other word must be understood.
_FILLER = re.compile(
    r"\b(?:an?|the|this|its?|my|your|unit|is|be|has|can|may|gets?|gains?|still|also|but"
    r"|up to|to|into|of|on|by|rolls?)\b"
)


def plain(text: str) -> str:
    """In lower case, with words in place of marks."""
    text = text.casefold()
    for mark, word in _MARKS.items():
        text = re.sub(mark, word, text)
    return " ".join(text.split())


@lru_cache(4096)
def terms(text: str) -> str:
    """`Can run & charge` gives `advance and charge`, and `M+2"` gives `movement plus 2`."""
    text = plain(text)
    for term, sayings in _SAYINGS.items():
        text = re.sub(rf"\b(?:{sayings})\b", term, text)
    return " ".join(_FILLER.sub(" ", text).split())
