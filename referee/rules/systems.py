"""The games that are refereed."""

from __future__ import annotations

from typing import Literal

from referee.rules.current.system import W10, W11
from referee.rules.li.system import LI
from referee.rules.oa.system import OA
from referee.rules.system import System
from referee.rules.w3.system import W3
from referee.rules.w7.system import W7

RuleSet = Literal["li", "w7", "oa", "w3", "w10", "w11"]
SYSTEMS: dict[RuleSet, System] = {"li": LI, "oa": OA, "w3": W3, "w7": W7, "w10": W10, "w11": W11}
