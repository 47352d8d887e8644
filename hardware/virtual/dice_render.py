"""Draws dice into a picture. Their prints and rounded corners are finer than render.py's solids can be."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from hardware.virtual.dice import FRAMES, USUAL_BOWL, Make, VirtualDie
from hardware.virtual.dice_faces import FACE_PX
from hardware.virtual.dice_glare import glare
from hardware.virtual.dice_patterns import SPAN, Pattern, pattern
from hardware.virtual.lens import View
from hardware.virtual.render import Lamp
from hardware.virtual.solids import turned
from tabletop.shapes import Array

_COARSE_PX = 36  # a die that spans fewer pixels would show jagged edges, so it gets four rays to each
_BOUNCE = 0.6  # how much of the table's hue a die's sides take on
_REFRACTION = 1.5  # of acrylic
_GAMMA = 0.6  # as in render.py
_ESCAPES = (1 - _REFRACTION**-2) ** 0.5  # the cosine at which a ray inside just gets out, and is not mirrored back
_PIP_DEPTH = 0.17  # where a face is 1 from the middle


def draw_dice(picture: Array, view: View, dice: Sequence[VirtualDie], lamps: Sequence[Lamp], sheen: float = 0) -> Array:
    """In place. `sheen` is a bright ceiling mirrored in the top faces. Returns which die each pixel shows, or -1."""
    shown = np.full(picture.shape[:2], -1, np.int16)
    _cast_shadows(picture, view, dice, lamps)
    for index in np.argsort([-np.linalg.norm(die.centre - view.eye) for die in dice]).tolist():
        if not (window := view.window_on(dice[index].corners, 3)):
            continue
        ground = np.dstack(list(view.ground[:, *window]))
        size = ground.shape[1::-1]
        if max(size) < _COARSE_PX:
            ground = cv2.resize(ground, None, fx=2, fy=2)
        drawn = _drawn(dice[index], view.eye, ground, picture[window].mean(axis=(0, 1)), lamps, sheen)
        drawn = cv2.resize(drawn, size, interpolation=cv2.INTER_AREA)
        picture[window] = picture[window] * (1 - drawn[..., 3:]) + drawn[..., :3]
        shown[window][drawn[..., 3] >= 0.5] = index
    return shown


def _cast_shadows(picture: Array, view: View, dice: Sequence[VirtualDie], lamps: Sequence[Lamp]) -> None:
    light = np.ones(picture.shape[:2], np.float32)
    all_round = Lamp((0, 0), (1 - sum(lamp.strength for lamp in lamps)) * 0.7, 3)
    for lamp in (*lamps, all_round):
        shadow = np.zeros_like(light)
        for corners in (die.corners for die in dice):
            outline = view.to_pixels(corners * (1, 1, 0) + corners[:, 2:] * (*lamp.slant, 0))
            cv2.fillConvexPoly(shadow, cv2.convexHull(np.rint(outline).astype(np.int32)), (lamp.strength,))
        light -= cv2.GaussianBlur(shadow, (0, 0), lamp.softness_px)
    picture *= (light**_GAMMA)[..., None]


def _meet(start: Array, rays: Array, corner: float) -> tuple[Array, Array]:
    """How far along each ray enters and leaves a cube whose corners are cut off by a ball."""
    with np.errstate(invalid="ignore", divide="ignore"):
        near, far = (-np.sign(rays) - start) / rays, (np.sign(rays) - start) / rays
        middle = -(start * rays).sum(axis=0)
        half = np.sqrt(corner**2 - ((start + middle * rays) ** 2).sum(axis=0))
    return np.maximum(np.fmax.reduce(near), middle - half), np.minimum(np.fmin.reduce(far), middle + half)


def _face_at(points: Array) -> Array:
    axis = np.abs(points).argmax(axis=0)
    return np.asarray(axis * 2 + (points[axis, np.arange(len(axis))] < 0))


def _print_at(make: Make, points: Array) -> tuple[Array, Array]:
    """The ink at points on the die, and how the hollow that holds it tips the surface there."""
    face = _face_at(points)
    frames = FRAMES[face, :2]
    u, v = (np.einsum("nij,jn->in", frames, points).clip(-0.97, 0.97) + 1) * (FACE_PX / 2) - 0.5
    ink = np.vstack([each.ink for each in make.faces])
    hollow = cv2.GaussianBlur(ink, (0, 0), make.plastic.bowl)
    layers = cv2.merge([ink, cv2.Sobel(hollow, -1, 1, 0), cv2.Sobel(hollow, -1, 0, 1)])
    found = cv2.remap(layers, u[None], (v + face * FACE_PX).astype(np.float32)[None], cv2.INTER_LINEAR)[0]
    return found[:, 0], np.einsum("nij,ni->jn", frames, found[:, 1:])


def _drawn(die: VirtualDie, eye: Array, ground: Array, floor: Array, lamps: Sequence[Lamp], sheen: float) -> Array:
    """Colour and cover, for the rays that meet the table at `ground`. `floor` is the table's colour there."""
    plastic, turn = die.make.plastic, die.turn.astype(np.float32)
    ends = np.vstack([ground.reshape(-1, 2).T, np.zeros(ground[..., 0].size, np.float32)])
    rays = turn.T @ (ends - eye[:, None].astype(np.float32))
    rays /= np.sqrt((rays**2).sum(axis=0))
    start = turn.T @ (ends - die.centre[:, None].astype(np.float32)) * np.float32(2 / die.make.side_mm)
    enter, leave = _meet(start, rays, float(plastic.corner))
    hit = np.flatnonzero(enter < leave)
    drawn = np.zeros((ends.shape[1], 4), np.float32)
    if not len(hit):
        return drawn.reshape(*ground.shape[:2], 4)
    start, rays = start[:, hit], rays[:, hit]
    points = start + enter[hit] * rays

    ink, hollow = _print_at(die.make, points)
    flat = np.float32(1 - plastic.bevel)
    normal = (points - points.clip(-flat, flat)) / (1 - flat)
    normal += points * np.clip((1 - np.abs(points).max(axis=0)) * 12, plastic.dome, 1)  # on the ball
    outwards = normal / np.sqrt((normal**2).sum(axis=0))
    normal = turn @ (normal + hollow * ink * np.float32(plastic.dimple * plastic.bowl / USUAL_BOWL))
    normal /= np.sqrt((normal**2).sum(axis=0))

    colour = _plastic_at(die, points)
    if plastic.clear:
        colour = _seen_through(die.make, colour, points, _refracted(rays, outwards), floor)
    if plastic.fire:
        colour = _lit_from_within(die, colour, points, outwards)
    if plastic.echo:
        echoes = _echoes(die.make, points, _refracted(rays, outwards)) * _pattern_at(die, points, "clouds", 0.5) ** 0.5
        colour += (plastic.ink * colour**0.35 - colour) * echoes * plastic.echo
    if plastic.wear:
        ink *= 1 - plastic.wear * _pattern_at(die, points, "clouds", 3)[:, 0]
    inks = np.array([plastic.ink if face.colour is None else face.colour for face in die.make.faces])
    grimy = 1 - plastic.grime * np.clip(np.sqrt((hollow**2).sum(axis=0)) * 1.2, 0, 1)
    colour += (inks[_face_at(points)] * grimy[:, None] - colour) * ink[:, None]
    colour *= 1 + (floor - floor.mean()) * _BOUNCE * (1 - normal[2, :, None].clip(0, 1))

    light, shine, mirrored = _lighting(normal, eye - die.centre, lamps, plastic.polish)
    light += (0.85 - light) * plastic.glow * (1 - ink) + (mirrored - light) * plastic.metal * ink
    veil = shine * plastic.gloss + sheen * normal[2].clip(0, 1) ** 6
    if plastic.mirror:
        veil += plastic.mirror * _glare_on(die, points, hollow, outwards) * (1 - ink)
    drawn[hit, :3] = np.sqrt((colour * light[:, None] ** _GAMMA) ** 2 + veil[:, None])
    if plastic.lacquer:
        drawn[hit, :3] = _lacquered(die, drawn[hit, :3], turn @ rays, turn @ outwards, floor)
    drawn[hit, 3] = 1
    return drawn.reshape(*ground.shape[:2], 4)


def _refracted(rays: Array, outwards: Array) -> Array:
    facing = -(rays * outwards).sum(axis=0)
    inside = np.sqrt(1 - (1 - facing**2) / _REFRACTION**2)
    return np.asarray(rays / _REFRACTION + (facing / _REFRACTION - inside) * outwards)


def _seen_through(make: Make, colour: Array, points: Array, rays: Array, floor: Array) -> Array:
    """Clear plastic shows the far pips and the table. It is dark where rays are bent away from the table."""
    far = points + np.nan_to_num(_meet(points, rays, float(make.plastic.corner))[1]) * rays
    straight_through = _face_at(far) == _face_at(-points)
    behind = np.where(straight_through[:, None], floor * 2, 0.2)
    tinted_ink = make.plastic.ink * np.sqrt(colour)  # so little shows through black
    colour = colour * (1 + (behind - 1) * make.plastic.clear)
    return np.asarray(colour + (tinted_ink - colour) * _print_at(make, far)[0][:, None] * make.plastic.clear)


def _echoes(make: Make, points: Array, rays: Array) -> Array:
    """A column. From inside, each pip is a painted bump. A ray that grazes a side is mirrored, and meets more."""
    far = points + np.nan_to_num(_meet(points, rays, float(make.plastic.corner))[1]) * rays
    outwards = FRAMES[_face_at(far), 2].T
    facing = (rays * outwards).sum(axis=0)
    mirrored = rays - 2 * facing * outwards
    farther = far + np.nan_to_num(_meet(far, mirrored, float(make.plastic.corner))[1]) * mirrored * (facing < _ESCAPES)
    passed = [far + (points - far) * share for share in (0, 0.2, 0.4, 0.6)] + [(far + farther) / 2, farther]
    bumps = [_print_at(make, at.astype(np.float32))[0] * (np.abs(at).max(axis=0) > 1 - _PIP_DEPTH) for at in passed]
    return np.asarray(np.max(bumps, axis=0)[:, None])


def _lacquered(die: VirtualDie, colour: Array, rays: Array, outwards: Array, floor: Array) -> Array:
    """Polish mirrors most at a graze: the table in a die's sides, and the room's lights in its rounded edges."""
    rng = np.random.default_rng(np.abs(die.centre * 70).astype(int))
    facing = -(rays * outwards).sum(axis=0)
    mirrored = rays + 2 * facing * outwards
    table = ((1 - facing.clip(0, 1)) ** 2 * (mirrored[2] < 0))[:, None]
    lights = rng.normal((0, 0, 0.5), 0.6, (4, 3))
    lights /= np.linalg.norm(lights, axis=1, keepdims=True)
    on_edge = np.abs(die.turn.T @ outwards).max(axis=0) < 0.99
    glints = (np.clip(((lights @ mirrored).max(axis=0) - 0.93) * 25, 0, 1) * on_edge)[:, None]
    return np.asarray(colour + ((floor - colour) * table + (1 - colour) * glints) * die.make.plastic.lacquer)


def _lit_from_within(die: VirtualDie, colour: Array, points: Array, outwards: Array) -> Array:
    """Light is mirrored to and fro in clear plastic. It leaves by the rounded edges, with a dark line inside them."""
    from_middle = np.sqrt((points**2).sum(axis=0) - np.abs(points).max(axis=0) ** 2)[:, None]
    on_edge = np.clip((1 - np.abs(outwards).max(axis=0)) * 8, 0, 1)[:, None]
    patchy, bands = _pattern_at(die, points, "clouds", 1), _pattern_at(die, -points, "ribbons", 1.3) - 0.5
    dark_line = np.exp(-(((from_middle - 0.75) / 0.12) ** 2)) * (1 - patchy)
    lit = (on_edge * patchy * 1.2 + bands * 0.7 - dark_line * 0.9) * die.make.plastic.fire
    return np.asarray(np.clip(colour * (1 + lit) + lit.clip(0) * 0.25, 0, 1), np.float32)


def _glare_on(die: VirtualDie, points: Array, hollow: Array, outwards: Array) -> Array:
    """On the uppermost face, and in a thin line where its edge curves away."""
    rng = np.random.default_rng(np.abs(die.centre * 100).astype(int))  # each die mirrors the room in its own way
    top = FRAMES[(FRAMES[:, 2] @ die.turn[2]).argmax()]
    across, level = top[:2] @ points, top[2] @ outwards
    on_top = glare(rng, across, top[:2] @ hollow) * (level > 0.97) * (rng.random() < 0.8)
    lit_side = np.clip(turned(rng.uniform(0, 360))[0, :2] @ across + rng.uniform(-0.5, 1), 0, 1)
    on_edge = np.exp(-(((level - rng.uniform(0.75, 0.93)) / 0.06) ** 2)) * lit_side * rng.random()
    return np.asarray(on_top + on_edge)


def _pattern_at(die: VirtualDie, points: Array, name: Pattern, fineness: float) -> Array:
    """A column. Each die is cut from its own part of the pattern, at its own angle."""
    cut = turned(die.centre[0] * 100)[:2, :2] @ (points[:2] + points[2] * 0.7)
    u, v = cut[:, None] * fineness + die.centre[:2, None, None] * 7 % SPAN
    return pattern(name).colour_at(u, v).T


def _plastic_at(die: VirtualDie, points: Array) -> Array:
    plastic = die.make.plastic
    colour = np.tile(np.asarray(plastic.colour, np.float32), (points.shape[1], 1))
    if plastic.marbling is not None:
        blend = _pattern_at(die, points, plastic.pattern, plastic.swirl)
        colour += (plastic.marbling - colour) * blend
        # A vein has one hard edge, and fades away on its other side.
        colour *= 1 - plastic.veins * np.clip((0.45 - blend) * 15, 0, 1) * np.clip(blend * 2 + 0.3, 0, 1)
    if plastic.third is not None:
        scattered: Pattern = "flecks" if plastic.pattern in ("speckles", "flecks") else "threads"
        colour += (plastic.third - colour) * _pattern_at(die, -points, scattered, plastic.swirl)
    if plastic.pearl:
        flow: Pattern = "swirls" if plastic.pattern in ("swirls", "halves") else "streaks"
        lit = (_pattern_at(die, points[::-1], flow, plastic.swirl * 0.7) - 0.5) * plastic.pearl
        colour += colour * lit + lit.clip(0) * 0.5
    if plastic.glitter:
        colour += (1 - colour) * _pattern_at(die, points, "glitter", 1.5) * plastic.glitter
    return np.asarray(colour.clip(0, 1))


def _lighting(normal: Array, to_eye: Array, lamps: Sequence[Lamp], polish: float) -> tuple[Array, Array, Array]:
    """The light that a matt surface gives back, the highlights on plastic, and the light that metal gives back."""
    light = (1 - sum(lamp.strength for lamp in lamps)) * (0.55 + 0.45 * normal[2])
    shine, mirrored = np.zeros_like(light), light * 0.7
    for lamp in lamps:
        towards = np.array([-lamp.slant[0], -lamp.slant[1], 1])
        light += lamp.strength * np.clip(towards @ normal, 0, 1.4)
        halfway = towards / np.linalg.norm(towards) + to_eye / np.linalg.norm(to_eye)
        facing = np.clip(halfway / np.linalg.norm(halfway) @ normal, 0.5, 1)
        shine += lamp.strength * facing**polish
        mirrored += lamp.strength * facing**8 * 2.5
    return light, shine, mirrored
