"""How unlikely each thing is, all on one scale.

A cost is minus the natural log of a probability: each 1 makes an account about three times less likely, and costs add.
Where a base stands is costed by the square inch. The camera's rates are learnt in each game. The rest were judged, and
then adjusted by their results in simulated games (`python -m tests.benchmarks.no_taps`). None comes from a real game.
"""

from __future__ import annotations

import math

from referee.follow.records import CameraRecord
from tabletop.shapes import inches

# The beam
MOST_ACCOUNTS = 8
MOST_IN_ONE_TURN = 4  # so that small variations on one turn cannot crowd out the accounts that doubt it
MOST_ALIKE = 3  # likewise, of those that read the latest act alike, while others want the room
WORTH_KEEPING = 9.0  # behind the best account: what follows seldom makes up for more
FOR_AN_EARLIER_TURN = 5.0  # more, for the best that has not gone on to a new turn
FADING = 0.15  # at each look, for a rival that nothing is likely to settle
SURE_ENOUGH, FAIR = 0.8, 0.6  # of the weight: for a fault to be called, and for a move to pass with no question
WORTH_SAYING = 2.5  # behind the best account, for a doubt about the round: one chance in thirteen
PLAYED_ON = 2  # changes since an act, after which the players are not about to mend it

# Lengths
KNOCK = inches(0.3)  # a smaller shift may be a sleeve or a jogged table
LONGEST_KNOCK = inches(1.5)  # knocks that add up to more are a move
NO_ACCIDENT = inches(3)  # no sleeve drags a base so far
LONGEST_JUMP = inches(1)  # of a base whose rim was misread
BESIDE = inches(2.5)  # coherency, and a little

# Which base is which
ANYWHERE = 7.9  # a base that nothing explains could have been on any of a table's 2,700 square inches
TOKEN = 3.0  # a bare disc needs little explaining
SAME_TRACK = 2.0  # a moved base that keeps its track
WITH_ITS_UNIT = 3.5  # a base somewhere in the 30 square inches round its squadmates
ON_THE_VERY_SPOT = -2.5  # a base within the camera's error of where one was lost: a twelfth of a square inch
ASTRAY = 2.5  # more, for one that is not beside them
STRAGGLING = 6.0  # instead, once they have moved without it
MOVED_UNSEEN = 3.0  # the first of its unit to move is one that was hidden
NEW_TRACK = 4.0  # vision seldom loses the track of a base that it sees go and come at one look
PICKED_UP = 4.0  # a unit that vanishes and turns up elsewhere: which unit it was, and where it went
VANISHING = 3.0  # a base that goes, until it is decided whether it is hidden or dead
REAPPEARING = 1.2  # a base that was in a hand, or that is hidden while its unit moves
OTHER_PAINT = 1.5  # for paint that is only just alike
ENEMY_PAINT = 8.0  # an arrival that looks like the other army
MOST_RESHAPING = 4.0  # a base that goes another way than its squadmates
WITHIN_ITS_MOVE = 2.5  # more, for the first base of a unit that could have gone anywhere within its move
MISTAKEN = 3.0  # a base that seemed sure to be one unit's is the next one's
LEAPING = -4.0  # a base that goes and a phantom that comes at once share a track for nothing, and need no move
IN_FORMATION = -1.0  # of two bases that could be one model, it is the one that has kept its place in the unit
CROSSED = 4.0  # vision hands a track from one unit's base to another's
FOR_EACH_INCH_APART = 0.7  # a base that turns up, from the nearest two of the unit that it is taken for
SECOND_THOUGHTS = 0.7  # a guess is changed, so that two that are as good do not take turns
LIKELIER = 2.5  # than any other reading, for a guess to be proved as its unit moves
FAR_LIKELIER = 7.5  # likewise, as it stands
TAKING_ITS_PLACE = 5.0  # likelier still, than a reading that gives it to a unit on the move
LONGEST_MIX_UP = inches(3)  # that is added to a move by pairing a start with the wrong model
RETURNED, RETURNED_UNLISTED = 7.0, 10.5  # a dead model beside its unit, with an ability for that and without

# Models that vanish
CASUALTIES = 4.0  # this unit, of some fifteen, loses models just now
EACH_FURTHER_CASUALTY = 0.3
WHILE_OTHERS_MOVE = 3.5  # nobody takes casualties off and moves a unit in one go
OUT_OF_HARMS_WAY = 2.5  # it is in no fight, and nobody is shooting at its side but for Overwatch
BEFORE_ITS_BODYGUARD = 6.0  # a leader dies, while models that it leads are still standing
EARLY_IN_THE_TURN = 3.5  # times the share of units that are still to move
NOTHING_HAPPENED = 1.5  # the camera is seldom the only thing that changed
HIDDEN_TOGETHER = 0.6  # of a miss, for each further base that is lost as things move: one thing hides several
MOVING_JUST_NOW = 1.0  # this unit is the next to move, less what is saved by that being why the camera looked
SCREENED = 1.5  # more than a miss on the move, for a base that goes as another unit is put down beside it
BY_TALL_TERRAIN = -0.7  # misses are twice as common there
IN_HAND = 4.5  # some or all of this unit is picked up just now
MOST_OWED = 5.0  # more, once it is clear that they were not, however untimely their deaths
ON_BLIND_GROUND = 1.0  # the whole cost of a miss, for a model that has moved where the camera cannot see
AT_THE_EDGE_OF_SIGHT = 5.5  # likewise, for one that was seen on such ground until now
MAY_BE_HIDDEN = 3.5  # the odds of being dead, up to which a lost model may still be standing there
MAY_BE_HIDDEN_UNTIL_MISSES = 0.7  # likewise, while the camera has hidden nothing
TELLING_LOSS = 2.5  # the odds from which a loss shows that play has gone on: below, about half were only hidden
MOVING_WENT_ON = -2.0  # added to the odds of a loss, when the same Movement phase goes on after it
MOVING_WAS_OVER = 1.5  # likewise, when the next act is in a later phase or turn
STILL_HIDDEN_AFTER_A_MOVE = 1.7  # where a base stands is mostly what hides it
HIDING_PLACES = 4.0  # how alike they are: the shape of a gamma distribution for the rate at which bases are found
FOR_EACH_TURN_UNSEEN = 0.5  # added to the odds of being dead, since it may have been shot meanwhile
NONE_OF_IT_IN_VIEW = 2.4  # likewise, with no squadmate in view. Both follow a regression on simulated games
STILL_ON_BLIND_GROUND = 0.02
NEVER_SEEN = -5.0  # the odds of being dead, for a model of a deployed unit that has not been found
SHELTERING = 3.0  # this unit gets into a transport or a building just now
INTO_RESERVE = 3.0  # by an ability
FLYING_OFF = 1.0
LAID_ASIDE = 3.0  # the dead are stood in a corner, and not taken off
IN_THE_OPEN = 3.0  # more, for a pile of them that is begun on empty ground, away from any edge
OTHER_CASUALTY = 2.0  # a player puts a dead model back, and takes off a squadmate instead
PARKED = 4.0  # a unit that is not in play stands along the table's edge: dearer than any legal act that ends there
ON_THE_ROOF = 1.0  # a passenger is stood on its transport, as a reminder
LEFT_FAR_BEHIND = 3.5  # saved by that, where as a move it would have left the rest of the unit behind
WRONG_ABOUT_LEAVING = 3.0  # a unit that was taken to have left turns out to have been in a hand

# Small shifts
KNOCKED = 2.0  # one base, by up to an inch
KNOCKED_HARD = 1.2  # more for each, if that is beyond an inch
EACH_FURTHER_KNOCKED = 1.0
JOLTED = 5.0  # several units at once, however many bases: about once in a game
SHORT_MOVE = 2.5  # a unit seldom sets off to go less than an inch; half as much up to the longest knock
TWO_AT_ONCE = 2.0  # more, while another unit is on the move
ONLY_A_SLIP = 1.5  # what seemed a unit's slight move was a knock, or the camera's slip
MIXED_UP, EACH_FURTHER_MIXED_UP = 11.5, 1.0  # the referee has lost track of which unit these bases are
MOST_FURTHER_MIXED_UP = 2.0  # or skipping a round, which nothing later puts right, would be the cheaper way out
INEXPLICABLE = 60.0  # so that an account can always go on
FOUND_ELSEWHERE = 2.5  # a model moved while it was hidden, or was healed

# Acts. How rare each kind is stands with the kind, in its rule set.
ADJUSTING = 2.5  # a unit that has finished is tidied, or a forgotten model is brought up
LONG_AFTERWARDS = 1.5  # more, once several other units have acted
GOING_ON_AGAIN = 4.0  # models that had finished their move go on with it
MOVED_TWICE = 0.7  # a model is mostly put down once in a move
JUST_ITS_MOVE = 1.5  # players mostly use all of a Move, so another kind of act seldom comes to just that length
MOST_FOR_LUCK = 1.5  # a move that needs a high roll
TAKEN_BACK_LATE = 1.5  # after something else has happened
ONCE_DICE_HAVE_DECIDED = 2.5  # more, after a later phase has been played on the strength of the move
SLOPPILY_PUT_BACK = 1.5
UNFINISHED = 1.5  # an act that only the rest of its unit can make legal
FOR_EACH_INCH_SHORT = 0.8  # more, where its first models have stopped well short of that
ITS_DICE_THROWN = -0.45  # less than any rarity, since a stray die must not make a plain move a longer one
BEYOND_ITS_THROW = 3.0  # a move that goes on past the roll that it was begun on
UNLISTED, UNLISTED_AND_UNTIMELY = 6.5, 10.0  # an ability that no list named, at a usual moment for one and not
USED_BEFORE = 2.5  # saved, by a unit that has just shown such an ability
EACH_SHOWN_BY_THE_ARMY = 1.0  # likewise, and up to that, for each that another of its army has shown
SCOUTING = 1.7  # an unlisted move before the first turn, which many armies have
ALL_SCOUTING = 7.0  # more, times the share of the army that has made one
REDEPLOYING = 2.5  # more, for one of any length. Less than a fault, since nobody cheats to stay in their own zone
PROMPTED_BY_LOSSES = 2.25  # saved by a flight or a surge: few units could make one, and any could open a new turn
USING_AN_ABILITY = 0.4  # on an act that the players named
AS_THEY_SAID = -10.0  # the first base of an arrival that the players have announced
ARRIVING = 7.0  # this unit comes on just now, and just here
MINGLING = 7.0  # more, if that is at the same look as another unit's move, and just where that ends
SAME_SIDE_AGAIN = 1.0  # where players take it in turns to move a unit
ONLY_ITS_FIRST, LITTLE_OF_IT, MOST_OF_IT = 2.0, 3.0, 1.0  # of an arriving unit
THERE_ALREADY = 5.0  # a base of an arriving unit that has stood there while other units moved
A_LEAD_MODEL = 3.0  # comes at about one look in twenty, so where phantoms are commoner, a lone base is one
TAKEN_OFF_AGAIN = 5.0  # a legal arrival is thought better of: a little rarer than its being picked up to move
A_LONG_SHOT = 3.0  # dearer than a phantom, beyond which a lone base is not tried as an arrival
BY_THE_HATCH = -2.0  # passengers have little room to choose from
OUT_OF_ORDER = 4.0  # they are put down after their transport has driven off, as if they had got out first
UNDECLARED_ABOARD = 1.5  # nobody said that it was in that transport
NEVER_DIED = 4.0  # a unit that was taken for dead had left the table alive; twice that, with no way to come back

# Faults. Players break a rule in about one act in twenty, and each sort of breach has its share of that.
FAULT = 3.5
ABSURD = 9.4  # a fault that costs more is likelier a mix-up of models, once the camera has missed any
TOO_FAR = 1.5
FOR_INCHES = 1.0  # times the log of how far out it is: small slips are commoner than large ones
FOR_EACH_WILD_INCH, WILDLY_OUT = 0.5, 5  # and for each inch beyond that many, which no slip explains
UNPROMPTED = 3.0  # a fault is mended though the referee had not called it
MADE_WORSE = 3.0  # a fault that has been called out
SPLIT = 5.0  # the whole cost of a unit that finishes in two parts
FORGOTTEN_BAR = 2.0  # players forget what a unit has done
NOT_FIGHTING = 5.0  # but not whether it is in a fight, or what sets an ability off
IGNORING_A_FIGHT = 7.5  # a unit that a charge left just inside engagement range acts as if it were outside
CROWDING = 2.5  # they seldom stop by an enemy by accident
TOUCHING = 7.5  # and never in base contact with one
ILL_ENDED = 3.5  # a charge that reaches nobody was hardly a charge
MISPLACED = 1.5  # an arrival that is too near, or too far in
NEAR_THE_LINE = 1.5  # a move that ends by an enemy, and passes only by the leeway
MOST_DOUBT = 3.0  # an act that passes only by the camera's error
BY_A_HIDDEN_MODEL = 3.5  # an act that passes only if a model that is hidden stands just where it is needed
NOT_THERE_AFTER_ALL = 1.6  # likewise, if one has gone from where it was lost, as about one in five has

# Turns
NEW_TURN = 2.5  # just over a pile-in or a fall-back, which use up less if they are guessed wrongly
LAST_TO_MOVE = 2.0  # the most that is saved by a unit that moves when few others are left to
ALL_IDLE, ALL_IDLE_ALTERNATING = 5.0, 11.0  # leaving a Movement phase in which nobody has moved
EACH_IDLE, MOST_FOR_IDLING = 1.5, 10.0  # more, for each unit that stood still past half of them
IDLE_AFTER_LOSSES = (1.0, 0.7, 0.4)  # shares of that, by how many units lost models: the moving was over
MOST_IDLE_AFTER_LOSSES = (math.inf, 7.0, 4.0, 2.5)  # likewise, in all: an army that holds its ground is no rarity
HALTING, USUAL_FALL = 12.0, 0.35  # times how far the share of an army that moves has fallen in a round, past the usual
UNITS_FOR_A_SHARE = 8  # of fewer, any share may stand still by chance
MOST_IDLE_WITHIN_A_TURN = 6.0  # if it goes on to charge, since a wrong guess at that costs no round
MOST_FOR_A_ROUND = 14.0  # where players alternate, however little it showed: only a move that is absurd costs more
MOST_BEFORE_RESERVES = 6.25  # likewise, so that an arrival in what seems the first round is about as likely the second
NOBODY_DIED, MODELS_FOR_A_DEATH = 2.5, 80  # in a whole turn; in proportion, with fewer models than that on the table
OF_DEATHS_BY_SHOOTING = 0.5  # the share of that which is paid on reaching the charges with nobody shot
TURN_UNSEEN = 7.0  # a player's whole turn that left no trace on the table
TURN_OF_SHOOTING = 2.0  # one that left only casualties, or whose army is off the table
NOT_TOLD = 2.3  # players who say that their turns are over forget in about one in ten
CLOCK_NOT_PRESSED = 3.0  # players forget in about one turn in twenty
NO_NEW_ORDERS = 4.0  # players who enter their Orders do so in every round
STRAIGHT_AGAIN = 5.5  # the last unit to act in one turn is the first in its next, with nothing between
GOING_BACK = 5.5  # to the Movement phase, for a unit that was forgotten; half as much to any other
MOVING_AFTER_LOSSES, MOST_AFTER_LOSSES = 2.0, 8.0  # for each unit that lost models, since Overwatch is rare
PAST_THE_LAST_ROUND = 3.5


# A camera is trusted until it slips: each rate starts as if it had slipped once in so many chances.
_BASES_FOR_A_MISS, _LOOKS_FOR_A_PHANTOM, _BASES_FOR_A_JUMP = 3000, 12, 5000
_LOOKS_FOR_A_FIND, _FINDS_FOR_A_MISREAD = 8, 400
_LEAST_CHANCE_OF_A_FIND = 0.03  # or dead models that are taken for hidden would teach that nothing is ever found
_FLEETING_PHANTOMS, _LOOKS_THAT_THEY_LAST = 2, 3  # likewise, as if so many had gone after so many looks between them
_MISPLACED_RATHER_THAN_MISSED = math.log(15)  # one to five misses, and one in three of those is the way that matters
_SELDOM = 0.1  # of the looks
_JUMPY = math.log(5)  # a jump at one look in five
_FIRST_IMPRESSION = 0.3  # of a slip, so that a few real ones outweigh it


def _learnt(slips: int, chances: int, usual: int) -> float:
    return -math.log((slips + _FIRST_IMPRESSION) / (chances + slips + usual * _FIRST_IMPRESSION))


def miss(camera: CameraRecord) -> float:
    """The cost of one base being lost from view at one look."""
    return _learnt(camera.misses, camera.bases, _BASES_FOR_A_MISS)


def miss_on_the_move(camera: CameraRecord) -> float:
    """The cost of one base being put down where it is not seen."""
    return min(_learnt(camera.hidden, camera.bases, _BASES_FOR_A_MISS // 10), miss(camera))


def chance_of_finding(camera: CameraRecord) -> float:
    """The chance that a hidden base is seen again at one look, if it has not moved."""
    return max((camera.found + 1) / (camera.hidden + camera.found + _LOOKS_FOR_A_FIND), _LEAST_CHANCE_OF_A_FIND)


def other_size(camera: CameraRecord) -> float:
    """The cost of a base that comes into view being read as the next size."""
    return _learnt(camera.misreads, camera.found, _FINDS_FOR_A_MISREAD)


def phantom(camera: CameraRecord) -> float:
    """The cost of a base that is nobody's turning up somewhere at one look."""
    return _learnt(camera.phantoms, camera.looks, _LOOKS_FOR_A_PHANTOM)


def still_there(camera: CameraRecord) -> float:
    """The cost of a phantom lasting one more look. Some cameras' flicker, and others' stay until a model is moved."""
    at_first = _FLEETING_PHANTOMS / _LOOKS_THAT_THEY_LAST
    return math.log1p(
        min((camera.phantoms + _FLEETING_PHANTOMS) / (camera.strangers + _LOOKS_THAT_THEY_LAST), at_first)
    )


def passes_ids_on(camera: CameraRecord) -> bool:
    """Whether a base that is lost gives its id to any like it that comes, as vision's do. A recording's may not."""
    unexplained = camera.renamed - camera.misreads  # any camera gives a new id to a base whose size it misreads
    return camera.hidden > 0 and unexplained <= _SELDOM * camera.looks


def is_jumpy(camera: CameraRecord) -> bool:
    """Whether single bases are misplaced so often that one shifting a little says nothing."""
    return _learnt(camera.jumps, camera.looks, _LOOKS_FOR_A_PHANTOM) < _JUMPY


def misplaced(camera: CameraRecord, among: int) -> float:
    """The cost of one of so many bases being misplaced as it is put down. Whatever hides some rims spoils others."""
    as_put_down = miss_on_the_move(camera) + _MISPLACED_RATHER_THAN_MISSED - math.log(max(among, 1))
    return min(jump(camera, among), as_put_down)


def jump(camera: CameraRecord, among: int) -> float:
    """The cost of one of so many bases being misplaced at one look."""
    return _learnt(camera.jumps, camera.bases, _BASES_FOR_A_JUMP) - math.log(max(among, 1))
