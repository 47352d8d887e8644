"""Format 1 named things by their words. These are the ids that took their places."""

from __future__ import annotations

import re

_ACTIONS = {
    "Advance after combat": "sweeping_advance",
    "Become a wreck": "wreck",
    "Caught by a Sweeping Advance": "caught",
    "Draw a sideline": "draw_sideline",
    "Fire a blast": "fire_blast",
    "Fire the Bastion Gun": "fire_gun",
    "Garrison a building": "garrison",
    "Join a unit": "join",
    "Moving on": "end_phase",
    "Penetrating Hit on an Asset": "penetrating_hit",
    "Place an objective": "place_objective",
    "Pop-up attack": "pop_up",
    "Reaction move": "reaction",
    "Remove a marker": "remove_marker",
    "Set a state": "set_status",
    "Set the deployment zones": "set_zones",
    "Split into Combat Squads": "split",
    "Take a Check": "check",
    "Terrain losses": "move_losses",
    "Through difficult terrain": "difficult_terrain",
    "Who holds the objectives?": "count_objectives",
}
_OPTIONS = {
    "Along the long edges": "long_edges",
    "Along the short edges": "short_edges",
    "Break the Line": "3",
    "Decapitation": "2",
    "Draw them": "drawn",
    "Planetfall": "1",
    "Roll for it": "roll",
    "The bottom edge": "bottom",
    "The top edge": "top",
}
_IN_EVERY_GAME = ("reaction", "free_move")
_OLDER = ("move", "charge", "pile_in", "consolidate", "fall_back", *_IN_EVERY_GAME)
_CURRENT = ("normal", "advance", "charge", "pile_in", "consolidate", "fall_back", *_IN_EVERY_GAME)
MOVES = {  # the plain one first
    "li": ("advance", "march", "charge", "first_fire", "fall_back", *_IN_EVERY_GAME),
    "w7": (*_OLDER, "run", "difficult_terrain"),
    "oa": (*_OLDER, "rush"),
    "w3": (*_OLDER, "sweeping_advance", "difficult_terrain"),
    "w10": _CURRENT,
    "w11": _CURRENT,
}
LEAVES = {"advance": ["moved", "advanced"], "rush": ["moved", "rushed"], "run": ["ran"], "charge": ["charged"]}
DEEDS = {  # statuses that lasted until the unit's next turn
    "Moved": ["moved"],
    "Arrived": ["arrived", "moved"],
    "Dropped": ["dropped"],
    "Ran": ["ran"],
    "Rushed": ["rushed"],
    "Regrouped": ["regrouped"],
    "Overwatched": ["overwatched"],
}
IN_PLAY = (
    "orders",
    "movement",
    "first fire",
    "combat",
    "psychic",
    "shooting",
    "assault",
    "charge",
    "fight",
    "game over",
)


def word_id(words: str) -> str:
    return "_".join(re.findall(r"[a-z0-9]+", words.lower()))


def action_id(name: str) -> str:
    return _ACTIONS.get(name) or word_id(name.replace("Place the ", "Place "))


def option_id(words: str) -> str:
    """A unit was offered as `3. Rhino`, and a blast as `5"`."""
    number = re.match(r"\d+", words)
    return _OPTIONS.get(words) or (number[0] if number else word_id(words))
