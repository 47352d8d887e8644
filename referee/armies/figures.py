"""A unit whose every figure knows where it came from, so that the camera's word never passes for a player's."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, get_args

from pydantic import Field, model_validator

from referee.game.profiles import Guess, Listed

Source = Literal["typed", "listed", "datasheet", "measured", "guessed"]
FIGURES: tuple[Guess, ...] = get_args(Guess)
_UNCONFIRMED = ("measured", "guessed")


def sources_given(source: Source, guessed: set[Guess]) -> dict[Guess, Source]:
    """The sources of a unit whose figures all come from one place, but for those that had to be guessed."""
    return {figure: "guessed" if figure in guessed else source for figure in FIGURES}


class ArmyUnit(Listed):
    """`guessed`, which is all that a game needs to know, always follows from `sources`."""

    sources: dict[Guess, Source] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _from_listed(cls, given: object) -> object:
        return dict(given) if isinstance(given, Listed) else given

    @model_validator(mode="after")
    def _in_step(self) -> ArmyUnit:
        """Armies of formats 1 and 2 name no sources. What they did not mark as a guess, a player had confirmed."""
        sources = sources_given("typed", {*self.guessed})
        if self.paint and "base" in self.guessed:  # the camera learnt both at once
            sources["base"] = "measured"
        sources |= self.sources
        guessed = tuple(sorted(figure for figure in FIGURES if sources[figure] in _UNCONFIRMED))
        vars(self).update(sources=sources, guessed=guessed)  # past the guard of a frozen model, which is still new
        return self

    def with_figures(self, source: Source, figures: Mapping[Guess, object]) -> ArmyUnit:
        sources = self.sources | dict.fromkeys(figures, source)
        return ArmyUnit.model_validate({**dict(self), **figures, "sources": sources})
