"""Each part of an old game, as format 2 has it."""

from __future__ import annotations

from collections import defaultdict
from itertools import count

import shapely

from referee.record.format1 import words
from referee.record.format1.folding import Json, OldGame

_TOPICS = {"placement": "arrival", "sequence": "note"}
_GUN_ARC = 90


def turn(game: OldGame) -> Json:
    """Blue always went first."""
    phase = "over" if game.phase == "game over" else words.word_id(game.phase)
    return {"round": game.round, "side": game.side, "phase": phase, "first": 0 if game.phase in words.IN_PLAY else None}


def markers(game: OldGame) -> list[Json]:
    return [marker | {"arc": _GUN_ARC} if marker["kind"] == "bastion_gun" else marker for marker in game.markers]


def facts(game: OldGame) -> dict[str, int]:
    return {words.word_id(fact): value for fact, value in game.facts.items() if not fact.startswith("half ")}


def left(game: OldGame) -> dict[int, Json]:
    standing = (model for model in game.models.values() if model["status"] == "on_table" and game.paused)
    return {model["id"]: model["track"]["footprint"] for model in standing}


def procedure(game: OldGame) -> Json | None:
    if not (old := game.procedure):
        return None
    question = old["question"] and old["question"] | {
        "options": [(words.option_id(o), o) for o in old["question"]["options"]]
    }
    answers = [words.option_id(each) if isinstance(each, str) else each for each in old["answers"].values()]
    action = "scatter" if game.strike else words.action_id(old["action"])
    return old | {"action": action, "answers": answers, "question": question}


def _contains(terrain: Json, point: list[float]) -> bool:
    return bool(shapely.intersects_xy(shapely.Polygon(terrain["outline"]), *point))


def _place(model: Json) -> Json | None:
    place: Json | None = model.get("pinned") or (model["track"] and model["track"]["footprint"])
    return place


class Parts:
    """Converts the parts. It gives ids to what had none, so one of these serves a whole game."""

    def __init__(self) -> None:
        self._pieces: dict[str, int] = defaultdict(count(1).__next__)
        self._acts: dict[tuple[int, int | None, str], int] = defaultdict(count(1).__next__)
        self._last_carriers: dict[int, int] = {}

    def _seen_piece(self, game: OldGame, seen: Json) -> Json:
        said, kinds = seen, [kind for at, kind in game.names if _contains(seen, at)]
        for given in (each for each in game.heights if _contains(seen, each["at"])):
            said = said | {"height": given["height"], "floors": given["floors"]}
        deleted = kinds[-1:] == ["deleted"]
        said = said | {"kind": kinds[-1]} if kinds and not deleted else said
        number = self._pieces[f"seen {seen['outline']}"]
        return {"id": number, "seen": seen, "said": None if said is seen else said, "deleted": deleted}

    def pieces(self, game: OldGame) -> dict[int, Json]:
        seen = [self._seen_piece(game, each) for each in game.terrain]
        drawn = [
            {"id": self._pieces[f"drawn {each['outline']}"], "said": each, "redrawn": True} for each in game.features
        ]
        return {piece["id"]: piece for piece in seen + drawn}

    def _carrier(self, game: OldGame, unit: int) -> int | None:
        """A unit in a wreck had only the place where its transport stood."""
        posting = game.postings.get(unit, {})
        if posting.get("carrier"):
            self._last_carriers[unit] = posting["carrier"]
        return self._last_carriers.get(unit) if posting.get("carrier") or posting.get("stranded") else None

    def _posting(self, game: OldGame, unit: int) -> Json:
        at, building = game.postings.get(unit, {}).get("building"), None
        if at:
            pieces = (piece for piece in self.pieces(game).values() if not piece.get("deleted"))
            building = next((each["id"] for each in pieces if _contains(each["said"] or each["seen"], at)), None)
        return {"carrier": self._carrier(game, unit), "building": building}

    def model(self, game: OldGame, old: Json) -> Json:
        model = {key: value for key, value in old.items() if key != "start"} | {
            "rest": _place(old),
            "anchor": _place(old),
        }
        if old["status"] == "reserve" and old["unit"] and (carrier := self._carrier(game, old["unit"])):
            hulls = [each for each in game.models.values() if each["unit"] == carrier]
            wrecked = bool(game.postings[old["unit"]].get("stranded"))
            fitting = [each for each in hulls if (each["status"] in ("unseen", "casualty")) == wrecked] or hulls
            model["hull"] = fitting[old["id"] % len(fitting)]["id"] if fitting else None
        return model

    def _named_move(self, game: OldGame, unit: int) -> Json | None:
        if not (gait := game.gaits.get(unit)):
            return None
        kind = words.action_id(gait["name"])
        return {"kind": kind if kind in words.MOVES[game.rules] else "extra_move", "reach": gait["reach"]}

    def sheet(self, game: OldGame, unit: int) -> Json:
        old, side = game.statuses.get(unit, []), game.units[unit]["side"]
        its_turn = turn(game)
        if game.rules != "li":
            its_turn |= {"side": side, "round": game.round - 1 if side > game.side else game.round}
        deeds = [deed for status in old for deed in words.DEEDS.get(status, [])]
        deeds += ["dropped"] if "Arrived" in old and game.rules == "w7" else []
        halves = (
            int(fact.removeprefix("half ")) for fact, half in game.facts.items() if fact[:5] == "half " and half == unit
        )
        return {
            "status": [words.word_id(each) for each in old if each not in (*words.DEEDS, "To deploy")],
            "deeds": [(deed, its_turn) for deed in deeds],
            "posting": self._posting(game, unit),
            "joined": game.postings.get(unit, {}).get("joined"),
            "split_from": next(halves, None),
            "order": (game.orders[unit], game.round) if unit in game.orders else None,
            "intent": None if ("move", unit) in game.standing else self._named_move(game, unit),
            "to_deploy": "To deploy" in old,
        }

    def _act(self, game: OldGame, unit: int, topic: str) -> Json:
        number = self._acts[game.phases_begun, unit, topic]
        return {"id": number, "unit": unit, "turn": turn(game), "before": turn(game), "touched": number}

    def _move(self, game: OldGame, unit: int) -> Json:
        named, said = self._named_move(game, unit), game.standing["move", unit]
        implied = said["permitted_by"][0] if said["permitted_by"] and said["verdict"] != "illegal" else None
        move = named or {"kind": game.orders.get(unit) or implied or words.MOVES[game.rules][0]}
        own = (model for model in game.models.values() if model["unit"] == unit and model["start"])
        return (
            self._act(game, unit, "move")
            | move
            | {
                "leaves": words.LEAVES.get(move["kind"], ["moved"]),
                "told": bool(named),
                "finished": game.acting != unit,
            }
            | {"starts": {model["id"]: model["start"] for model in own}}
        )

    def _arrival(self, game: OldGame, strike: Json) -> Json:
        unit = strike["unit"]
        own = (m["id"] for m in game.models.values() if m["unit"] == unit and m["status"] != "casualty")
        arrival = {
            "models": [number for number in own if number not in strike.get("already", [])],
            "origin": self._posting(game, unit),
            "lead": strike["lead"],
            "aims": [strike["aim"]] if strike["aim"] else [],
            "rolled": strike["rolled"] or strike["way"] == "misplaced",
            "landing": strike["landing"] if strike["rolled"] else None,
        }
        leaves = {"disembark": ["disembarked"], "escape": [], "leave": ["moved"]}.get(strike["way"], ["arrived"])
        leaves += ["dropped"] if strike["way"] in ("deep_strike", "misplaced") else []
        leaves += ["moved"] if game.rules != "li" and "arrived" in leaves else []
        return self._act(game, unit, "arrival") | {
            "kind": strike["way"],
            "leaves": leaves,
            "told": True,
            "arrival": arrival,
        }

    def acts(self, game: OldGame) -> dict[int, Json]:
        """The acts of this phase."""
        moved = [unit for topic, unit in game.standing if topic == "move" and unit]
        acts = [self._move(game, unit) for unit in moved]
        acts += [self._arrival(game, game.strike)] if game.strike else []
        return {act["id"]: act for act in acts}

    def call(self, game: OldGame, old: Json) -> Json:
        topic = _TOPICS.get(old["topic"], old["topic"])
        return {
            **{key: old[key] for key in ("unit", "verdict", "text", "rulings")},
            "topic": topic,
            "turn": turn(game) | {"round": old["round"]},
            "act": self._acts[game.phases_begun, old["unit"], topic] if topic in ("move", "arrival") else None,
            "offers": [words.action_id(each) for each in old.get("offers", []) if old["unit"]],
            "fate": "waived" if old["waived"] else "",
        }
