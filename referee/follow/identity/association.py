"""Which model each of the camera's tracks is. Its own ids are only one piece of the evidence."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

from referee.follow import dead_pile, departures, leaving, priors, sidelines
from referee.follow.account import Account
from referee.follow.identity.contest import Contest, apart, from_its_place, go_together
from referee.follow.identity.matching import Match, best_matches
from referee.follow.identity.mix_ups import has_a_new_id, leaps, mixed_up, proved_by_moving
from referee.follow.identity.slides import with_ids_put_right
from referee.follow.ledger import Remark
from referee.follow.look import Look
from referee.follow.phantoms import stranger_cost
from referee.follow.records import BEFORE_PLAY, NO_TRACK, Model
from referee.follow.whereabouts import confirmed, doubted, gone, guessed_wrongly, on_its_own_base
from tabletop.tracks import Track, may_be_read_as

_DUBIOUS = 7.0  # a match that saves less than this may lose it again as a fault, so the other reading is kept too
_A_FEW_LOOKS = 3  # most phantoms are gone by then


def _is_only_noise(old: Track, new: Track) -> bool:
    was, now = old.footprint, new.footprint
    turned = 0 if now.base.round else math.radians(abs((was.angle - now.angle + 90) % 180 - 90)) * now.base.reach
    is_as_sharp = now.error >= was.error and (now.base, now.z, now.z_error) == (was.base, was.z, was.z_error)
    is_alike = (old.hidden, old.floors, old.flat, old.by_hand) == (new.hidden, new.floors, new.flat, new.by_hand)
    shift = max(math.dist(was.centre, now.centre), turned)
    return is_as_sharp and is_alike and shift <= math.hypot(was.error, now.error)  # both readings may be out


def news(account: Account, tracks: Sequence[Track]) -> list[Track]:
    """The tracks that say more than was known."""
    followed = account.followed()

    def is_known(track: Track) -> bool:
        if not ((model := followed.get(track.id)) and model.track):
            return False
        return _is_only_noise(model.track, track if model.is_a_guess else on_its_own_base(model, track))

    return [track for track in tracks if not is_known(track)]


def seen_as(model: Model, track: Track, keeps_its_pin: bool = False) -> Model:
    """A guess is left on the base that was read, since that may yet prove to be another unit's."""
    track = track if model.is_a_guess else on_its_own_base(model, track)
    if model.track and track.floors == model.track.floors and model.track.footprint in track.floors:
        track = replace(track, footprint=model.track.footprint)  # the floor that the players picked
    stayed = model.track and apart(model, track) < priors.KNOCK
    pinned, before = model.pinned if stayed or keeps_its_pin else None, model.footprint
    now, status = pinned or track.footprint, "on_table" if model.status in ("hidden", "unseen") else model.status
    # Learning how high a model stands shifts it, by no more than its error.
    is_only_a_floor = now.z_error < before.z_error and math.dist(before.centre, now.centre) <= before.error
    rest, anchor = (None, None) if is_only_a_floor and model.rest == before else (model.rest, model.anchor)
    if not model.is_a_guess:
        rest, anchor = rest or now, anchor or now
    base = model.base if model.is_a_guess else track.footprint.base
    return replace(model, base=base, status=status, track=track, pinned=pinned, rest=rest, anchor=anchor)


def _is_missing(account: Account, model: Model) -> bool:
    if model.status == "reserve":
        return leaving.may_be_in_hand(account, model)
    return bool(model.track) and not model.lingers and (model.is_hidden or model.status in ("unseen", "casualty"))


def _with_the_bystanders(account: Account, look: Look, keeps_pins: bool) -> tuple[Account, list[Model], list[Track]]:
    """Takes in what needs no matching. It also gives the models and the tracks that do."""
    parted = [replace(m, track=replace(m.track, id=NO_TRACK)) for m in leaps(account, look) if m.track]
    account = account.with_models(parted)
    followed = account.followed()
    changed, forgotten, models, tracks = [], [], parted, []

    for track in look.once("news", lambda: news(account, look.tracks)):
        model = followed.get(track.id)
        if not (model and model.track):
            tracks.append(track)
        elif model.status == "on_table" and apart(model, track) >= priors.KNOCK:
            models.append(model)
            tracks.append(track)
        else:
            changed.append(departures.dead_one_shifted(account, model, seen_as(model, track, keeps_pins)))
    for model in (followed[track] for track in dict.fromkeys(look.gone) if track in followed):
        if model.status == "on_table":
            models.append(model)
        elif model.lingers and model.track:
            fell = replace(model.track, footprint=model.rest or model.footprint)
            changed.append(replace(model, lingers=False, track=fell))
        else:
            forgotten.append(model)
    return account.with_models(changed, forgotten), models, tracks


def _guessed(account: Account, model: Model, track: Track, holder: Model | None, look: Look) -> Model:
    came_at = holder.changed_at if holder else account.camera.looks
    unless_in_hand = departures.absence_cost(account, model, look) - priors.REAPPEARING
    odds = round(min(departures.dead_odds(account, model, look), unless_in_hand), 2)
    return seen_as(replace(model, status="on_table", is_a_guess=True, dead_odds=odds, changed_at=came_at), track)


def _proved(model: Model, track: Track, holder: Model | None, keeps_pins: bool) -> Model:
    """A base that was in doubt until now is measured from where it has been standing."""
    was_in_doubt = holder and (holder.is_a_guess or not (model.rest or (holder.unit and holder.is_seen)))
    if holder and was_in_doubt and model.unit and not model.is_seen:
        was_carried = apart(holder, track) > priors.LONGEST_KNOCK  # and so may be on its way from where it was lost
        anchor = (was_carried and model.is_a_guess and model.rest) or holder.footprint
        model = replace(model, status="on_table", rest=holder.footprint, anchor=anchor)
        model = model if holder.track == track else replace(model, dead_odds=None)
    elif model.is_overdue:
        model = replace(model, status="hidden")
    elif model.status == "casualty":
        model = replace(model, status="unseen", rest=None, anchor=None)
    return seen_as(replace(model, is_a_guess=False), track, keeps_pins)


def _lost(account: Account, model: Model, taker: Model | None) -> Model:
    """The model, once its track has gone, or has become the taker's."""
    if model.is_a_guess:
        is_anothers = taker and account.host_of(taker.unit or 0) != account.host_of(model.unit or 0)
        outlasted = account.camera.looks - model.changed_at - _A_FEW_LOOKS
        as_a_phantom = priors.still_there(account.camera) * outlasted
        if is_anothers or as_a_phantom < min(max(model.dead_odds or 0, 0), priors.TELLING_LOSS):
            return guessed_wrongly(model)
        model = replace(model, rest=model.footprint, anchor=model.footprint)
    return replace(gone(account, model), dead_odds=None)


def _is_in_place(model: Model, track: Track) -> bool:
    return from_its_place(model, track) < priors.KNOCK


def _with_the_find_noted(account: Account, model: Model, match: Match) -> Account:
    """Notes it in the camera's record. Those that were taken to be hidden were counted as misses when they went."""
    camera, is_in_place = account.camera, match.is_proved and _is_in_place(model, match.track)
    is_new = model.unit and not (model.track and model.track.id == match.track.id)
    if is_new and model.base != match.track.footprint.base and _is_in_place(model, match.track):
        account = account.but(camera=(camera := replace(camera, misreads=camera.misreads + 1)))
    if model.status == "hidden" and (is_in_place or (not match.is_proved and match.saving > priors.LIKELIER)):
        return account.but(camera=replace(camera, found=camera.found + 1))
    was_missed = model.unit and model.status in ("unseen", "casualty") and is_in_place
    return departures.with_misses(account, bool(was_missed and not departures.was_just_lifted(account, model)))


def _dated(account: Account, was: Model, now: Model, holder: Model | None, match: Match) -> Model:
    """The model, with a note of whether its base has only just come. `holder` had that base until this look."""
    assert now.track
    if match.moved_with_its_unit:
        return confirmed(now)
    if was.unit and not was.is_seen:
        return confirmed(now) if _is_in_place(was, now.track) and not was.is_a_guess else now
    was_nobodys = not (holder and holder.unit and holder.is_seen)
    has_just_come = was_nobodys if was.unit else was.since != BEFORE_PLAY and was.track != now.track
    return replace(now, changed_at=account.camera.looks) if has_just_come else now


def _with_the_rest(
    account: Account, unpaired: Sequence[Model], taken: Mapping[int, Model], tracks: Sequence[Track]
) -> Account:
    """The models that have no track have gone, and the tracks that were not `taken` are strangers."""
    present, numbers = {track.id for track in tracks}, count(account.counts.models + 1)
    recognised = [model for model in unpaired if not model.unit and model.track and model.track.id in taken]
    lost = [_lost(account, m, taken.get(m.track.id)) for m in unpaired if m.track and m not in recognised]
    spare = (track for track in tracks if track.id not in taken)
    strangers = [_newcomer(account, seen_as(Model(next(numbers), t.footprint.base, "on_table"), t)) for t in spare]
    vanished = (model for model in unpaired if model.track and model.track.id not in present)
    phantoms = sum(model.is_a_guess or (not model.unit and model.since != BEFORE_PLAY) for model in vanished)
    account = account.but(camera=replace(account.camera, phantoms=account.camera.phantoms + phantoms))
    return account.with_models([*lost, *strangers], forget=recognised)


def _bound(
    account: Account,
    matches: Sequence[Match],
    left: Sequence[Model],
    tracks: Sequence[Track],
    look: Look,
    keeps_pins: bool,
) -> Account:
    """`left` are the models whose own tracks have shifted, have gone or are in doubt."""
    holders, paired = {model.track.id: model for model in left if model.track}, {match.model for match in matches}
    found, covered, returned = [], [], Counter[int]()
    for match in matches:
        number, track = match.model, match.track
        if account.models[number].status == "reserve":
            account = leaving.put_down_again(account, account.models[number], paired)
        model, holder = account.models[number], holders.get(track.id)
        if model.track and model.is_followed and model.track.id not in (*holders, track.id):
            covered.append(model.track)
        account = _with_the_find_noted(account, model, match)
        if not (match.is_proved or keeps_pins):
            found.append(_guessed(account, model, track, holder, look))
            continue
        if model.unit and model.status == "casualty" and not (model.is_overdue or _is_in_place(model, track)):
            returned[model.unit] += 1
        now = _proved(model, track, holder, keeps_pins)
        if not model.unit and model.since == BEFORE_PLAY and sidelines.is_brought_on(account, model, track, look):
            # It is charged as any stranger is, less what was paid for carrying it, and an arrival gives that back.
            account = account.costing(stranger_cost(account, track, look) - priors.WITH_ITS_UNIT - priors.PICKED_UP)
            found.append(_newcomer(account, replace(now, rest=now.footprint, anchor=now.footprint)))
        else:
            found.append(_dated(account, model, now, holder, match))
    for unit, number in returned.items():
        account = account.saying(Remark(f"{number} {'is' if number == 1 else 'are'} back with the unit", unit))
    unpaired, taken = [m for m in left if m.id not in paired], {m.track.id: m for m in found if m.track}
    return _with_the_rest(account.with_models(found), unpaired, taken, [*tracks, *covered])


def _newcomer(account: Account, model: Model) -> Model:
    """A loose base that comes during play may be the start of an arrival, unless it is one of the dead."""
    if account.camera.looks <= 1 or account.setting_up:
        return model
    since = BEFORE_PLAY if dead_pile.is_on_it(account, model.footprint) else account.counts.changes
    return replace(model, since=since, changed_at=account.camera.looks)


def associations(account: Account, look: Look, keeps_pins: bool = False) -> Iterator[tuple[Account, bool]]:
    """The ways to match this look's tracks, the likeliest first. One marked `True` is kept only for an arrival."""
    account = with_ids_put_right(account, look)
    yield from _associations(account, look, keeps_pins)
    if account.camera.hidden and (suspects := mixed_up(account, look)):
        in_doubt = account.with_models(doubted(account, each) for each in suspects)
        yield next(_associations(in_doubt.costing(priors.MISTAKEN * len(suspects)), look, keeps_pins))


def _with_the_look_counted(account: Account, look: Look) -> Account:
    was, statuses = account.camera, Counter(model.status for model in account.models.values())
    camera = replace(
        was,
        looks=was.looks + 1,
        bases=was.bases + statuses["on_table"],
        hidden=was.hidden + statuses["hidden"],
        strangers=was.strangers + len(account.strangers),
        renamed=was.renamed + look.once("renamed", lambda: has_a_new_id(account, look)),
    )
    return account.but(camera=camera)


def _associations(account: Account, look: Look, keeps_pins: bool) -> Iterator[tuple[Account, bool]]:
    account = _with_the_look_counted(account, look) if look.tracks or look.gone else account
    account, left, tracks = _with_the_bystanders(account.with_models(proved_by_moving(account, look)), look, keeps_pins)
    busy = {model.id for model in left}
    strangers = (model for model in account.strangers if model.track and not model.track.flat)
    guesses = (model for unit in account.hosts for model in account.hidden_of(unit) if model.is_a_guess)
    waiting = [model for model in (*strangers, *guesses) if model.id not in busy and (look.tracks or look.gone)]
    left, tracks = [*left, *waiting], [*tracks, *(model.track for model in waiting if model.track)]
    numbers, read = {model.id for model in left}, {track.footprint.base for track in tracks}
    bases = look.once("bases", lambda: {model.base for model in account.models.values()})
    sizes = {base for base in bases if any(may_be_read_as(base, each) for each in read)}
    away = (model for model in account.models.values() if not model.is_seen and model.id not in numbers)
    models = [*left, *(model for model in away if model.base in sizes and _is_missing(account, model))]
    gist = tuple(
        (
            m.id,
            m.unit,
            m.status,
            m.is_a_guess,
            m.rest is None,
            m.dead_odds,
            account.has_just_gone(m),
            m.track and m.track.id,
        )
        for m in models
    )
    sure = {model.track.id for model in left if model.track and model.unit and not model.is_a_guess}

    def matched(kept_back: frozenset[int]) -> tuple[Account, list[Match]]:
        """The matched account, and the matches that take a track that was nobody's for a model on the move."""
        key = (gist, account.acting, kept_back, tuple((t.id, t.footprint.x) for t in tracks))
        matches, cost = look.once(key, lambda: best_matches(Contest(account, look, models, tracks), kept_back))
        carried = [
            match
            for match in matches
            if (model := account.models[match.model]).unit and match.track.id not in sure
            if model.status == "casualty" or from_its_place(model, match.track) > priors.LONGEST_JUMP
        ]
        return _bound(account, matches, left, tracks, look, keeps_pins).costing(cost), carried

    likeliest, carried = matched(frozenset())
    yield likeliest, False
    moved = {
        model.track.id
        for model in likeliest.models.values()
        if model.track and model.is_seen and model.rest != model.footprint
    }
    loose = {m.track.id for m in likeliest.seen_of(None) if m.track and m.changed_at == likeliest.camera.looks}
    awaited = {model.base for model in account.models.values() if model.status == "reserve"}
    raised = (m.track for m in carried if m.is_proved and account.models[m.model].status == "casualty")
    may_be_arriving = {track.id for track in raised if track.footprint.base in awaited}
    may_be_at_fault = frozenset(m.track.id for m in carried if m.saving < _DUBIOUS and m.track.id in moved)
    if dubious := may_be_at_fault | may_be_arriving:
        yield matched(dubious | loose)[0], False
    known = {model.track.id for model in left if model.track}
    newcomers = [t for t in tracks if t.id not in known and t.footprint.base in awaited]
    settled_in = {m.track.id for m in left if m.track and account.camera.looks - m.changed_at > _A_FEW_LOOKS}
    near = (m.track for m in carried if any(go_together(m.track, other) for other in newcomers))
    wanted = frozenset(track.id for track in near if track.id not in settled_in)
    if wanted - dubious:
        # Any that the arrival leaves over will be guessed again, and so are not charged as phantoms.
        savings = {m.track.id: m.saving for m in carried if m.track.id in wanted and not m.is_proved}
        yield matched(wanted | dubious | loose)[0].but(kept_back=savings).costing(-sum(savings.values())), True
