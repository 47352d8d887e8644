"""Players who put the referee right, with the buttons that its cards show."""

from pydantic import TypeAdapter

from referee.dashboard.view.rulings import call_view
from referee.game.commands import Command, JumpTo

_COMMANDS = TypeAdapter(Command)
_BUTTONS = {  # that names each ability
    "reacts": "Move 6 when an enemy ends a move",
    "fades": "Move 6 after shooting",
    "surges": "Surge D6+2 when shot",
    "scouts": "Move 6 before the battle",
    "redeploys": "Redeploy",
    "is swift": "+2 Move",
    "sprints": "+1 to Advance rolls",
    "phases": "Move through terrain",
    "leaps": "Charge after advancing",
    "feints": "Charge after falling back",
    "ramp": "Passengers charge after it moves",
    "plunges": "Arrive more than 6 from enemies",
}
_GIVEN_BY = {"moves after shooting": "fades", **{act: act for act in ("reacts", "surges", "scouts", "redeploys")}}
_UNFINISHED = ("moves some of its models", "is in its player's hand", "begins to get out", "tries a move")
_NOTICED_AFTER = 3  # moves in a row for which the header shows the wrong turn


class Answers:
    """They read each card once its unit has been put down. They admit a fault, and name an ability if it is offered."""

    def __init__(self, players):
        self._players, self._table, self._tally = players, players.table, players.marker.tally
        self._last_act, self._given, self._wrong_for = {}, {}, 0

    def note(self, what, troop):
        if troop and what in _GIVEN_BY:
            self._given.setdefault(troop.name, []).append(_GIVEN_BY[what])
        if troop and what not in _UNFINISHED and not what.startswith(("has ", "loses ")):
            self._last_act[troop.name] = what

    def after(self, what, fault, in_round):
        if what in _UNFINISHED:
            return
        for matter in list(self._table.state.standing):
            call = self._table.state.standing.get(matter)
            if call and (call.is_fault or call.asks):
                self._answer(call, fault)
        if in_round:
            self._check_the_header()

    def _tap(self, command, why):
        self._table.do(_COMMANDS.validate_python(command))
        self._tally.answers.append(f"{self._players.marker.latest}: {why}")
        self._tally.abilities_named += command["do"] == "add_rule"

    def _abilities_used(self, troop, is_an_old_move):
        if is_an_old_move:
            return self._given.get(troop.name, [])
        if given := _GIVEN_BY.get(self._last_act.get(troop.name)):
            return [given]
        carriers = (each for each in self._players.hosts if each.side == troop.side and "Carrier" in each.name)
        own = troop.tricks | {trick for each in carriers for trick in each.tricks & {"ramp"}}
        return [trick for trick in _BUTTONS if trick in own and trick not in _GIVEN_BY.values()]

    def _answer(self, call, fault):
        state = self._table.state
        troop = self._players.troops[call.unit - 1]
        buttons = {each["label"]: each["command"] for each in call_view(state, call, 0)["answers"]}
        used = self._abilities_used(troop, call.act is not None and call.act != state.latest_act(call.unit).id)
        if troop is fault:
            wanted = ["It is a fault"]
        else:
            is_in_turn = self._last_act.get(troop.name) not in (*_GIVEN_BY, "arrives in the enemy turn")
            new_turn = ["No: the turn had changed", "No: the game had begun"] if is_in_turn else []
            wanted = [*(_BUTTONS[each] for each in used), *new_turn, "It is legal", "Allow it this once", "Allow it"]
        if label := next((each for each in wanted if each in buttons), None):
            self._tap(buttons[label], f"{label}, to {troop.name}: {call.text}")

    def _check_the_header(self):
        players, turn = self._players, self._table.state.turn
        is_right = turn.round == players.round and players.side in (None, turn.side)
        self._wrong_for = 0 if is_right else self._wrong_for + 1
        if self._wrong_for == _NOTICED_AFTER and not self._table.state.is_rolling:
            jump = JumpTo(round=players.round, side=players.side, phase="movement", first=players.first)
            self._tap(jump.model_dump(), "the header")
            self._wrong_for = 0
