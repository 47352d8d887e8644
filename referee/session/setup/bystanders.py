"""The set-up's pictures are stored, and compared with every later one. So nobody may be in them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from calibration.camera import Camera
from calibration.leaning import is_leant_over
from calibration.mat import packed, where_the_table_is
from calibration.stirring import Stirring
from calibration.table import Calibration
from hardware.cameras import Feed
from referee.session.setup.cameras import Cameras
from referee.session.setup.recent_pictures import RecentPictures
from referee.session.setup.table_camera import TableCamera
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Point
from vision.threads import side_by_side

T = TypeVar("T")
View = tuple[Array, Camera, Point]  # a photo, the camera as it stood for it, and the mat's size
_RIM_MM = 15  # of the mat. Fingers rest there, and whoever stands at the table may show against it


class InTheWayError(BadInputError):
    """Players may step back and try again, or say that they are `sure` that nobody is there."""


class StirringError(InTheWayError):
    """Something over the mat has moved, which terrain never does."""


def over_the_mat(photo: Array, pose: Camera, size_mm: Point) -> Array:
    return where_the_table_is(photo.shape[:2], pose, size_mm, -_RIM_MM)


@dataclass(frozen=True)
class Vetted:
    """In the `photo`, whoever was seen to move is blurred. If they were only beside the mat, that stays sharp."""

    photo: Array
    stirs: bool  # over the mat
    hides_the_edge: bool

    @classmethod
    def of(cls, view: View, stirring_over: Callable[[Array], Stirring]) -> Vetted:
        """`stirring_over` is given the mat's mask."""
        mat = over_the_mat(*view)
        stirs = (stirring := stirring_over(mat)).reaches(mat)
        return cls(stirring.blurred_in(view[0], but_for=None if stirs else mat), stirs, is_leant_over(*view))

    @classmethod
    def by_watching(cls, view: View, feed: Feed, recent: RecentPictures) -> Vetted:
        return cls.of(view, partial(recent.watched, feed, view[0]))

    def check(self, camera_name: str) -> None:
        if self.stirs or self.hides_the_edge:
            raise (StirringError if self.stirs else InTheWayError)(
                f"Someone seems to be leaning over the table in {camera_name}'s picture, which would be stored. "
                "Step back from the table."
            )


def vetted_for(camera: TableCamera, photo: Array, calibration: Calibration) -> Vetted:
    return Vetted.by_watching((photo, calibration.camera, calibration.size_mm), camera.feed(), camera.recent)


def vetted(views: Mapping[TableCamera, View]) -> dict[TableCamera, Vetted]:
    def vet(camera: TableCamera) -> Vetted:
        return Vetted.by_watching(views[camera], camera.feed(), camera.recent)

    return dict(zip(views, side_by_side(vet, [*views]), strict=True))


def with_nobody_in(cameras: Cameras, views: Mapping[TableCamera, View], sure: bool) -> dict[TableCamera, Array]:
    """Each camera's photo, fit to be stored. Being `sure` overrules a movement only once players were told of it."""
    if sure and cameras.told_of_stirring:
        return {camera: photo for camera, (photo, _, _) in views.items()}
    checked = vetted(views)
    cameras.told_of_stirring = any(each.stirs for each in checked.values())
    for camera, each in sorted(checked.items(), key=lambda pair: not pair[1].stirs):
        if each.stirs or not sure:
            each.check(cameras.name_of(camera))
    return {camera: each.photo for camera, each in checked.items()}


def with_a_second_try(cameras: Cameras, step: Callable[[], T]) -> T:
    """Whoever was still at work when the button was pressed has often left by the time that they have been noticed."""
    with suppress(StirringError):
        return step()
    cameras.told_of_stirring = False
    return step()


def showing(calibration: Calibration, photo: Array) -> Calibration:
    """With this as its picture of the mat."""
    mat = packed(photo, calibration.camera, calibration.size_mm)
    return calibration.model_copy(update={"mat": mat, "mat_in_part": False})


def without_bystanders(calibration: Calibration, seen: Vetted, empty: Array | None) -> Calibration:
    """A phone that finds its place by itself cannot ask anybody. It keeps the `empty` mat in place of its photo."""
    if empty is None:
        seen.check("this phone")
    elif seen.stirs or seen.hides_the_edge:
        return showing(calibration, empty)
    return showing(calibration, seen.photo)
