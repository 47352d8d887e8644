"""The cameras at the table: those that players chose, and the phones that have joined."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from calibration.rig import MAX_CAMERAS
from hardware.cameras.addresses import differ_only_in_host
from hardware.cameras.devices import names_a_device
from hardware.cameras.errors import CameraError
from hardware.cameras.images import Size
from hardware.cameras.phones import Phones
from referee.session.remembered import table as kept_table
from referee.session.remembered.memory import Choices, remember
from referee.session.remembered.table import KnownCamera
from referee.session.setup.chosen_camera import ChosenCamera
from referee.session.setup.table_camera import TableCamera
from tabletop.errors import BadInputError

T = TypeVar("T")
_TOO_MANY = f"A table takes at most {MAX_CAMERAS} cameras."


class Cameras:
    """All that are calibrated are in one table frame, which is that of the `known` table.

    That is the one handed in, or else the one that is remembered. Any thread may read the list."""

    def __init__(
        self, phones: Phones, sources: Sequence[str], handed_in: Sequence[KnownCamera], size_px: Size | None
    ) -> None:
        chosen = [ChosenCamera.named(source) for source in sources] or [*Choices.recalled().last_chosen]
        if len(chosen) > MAX_CAMERAS:
            raise BadInputError(_TOO_MANY)
        if len({camera.source for camera in chosen}) < len(chosen):
            raise BadInputError("The same camera is given twice. Give each one once.")
        if size_px:
            if handed_in or not any(names_a_device(camera.source) for camera in chosen):
                raise BadInputError("A size can be asked only of a USB camera, and a calibration brings its own.")
            chosen = [replace(camera, size_px=size_px) for camera in chosen]
        self._phones = phones
        self.told_of_stirring = False  # whether the last pictures were refused because something moved in them
        self.known = tuple(handed_in) or kept_table.recalled()
        self._all = tuple(map(TableCamera, chosen))
        self._recall()

    def __iter__(self) -> Iterator[TableCamera]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)

    @property
    def wired(self) -> list[TableCamera]:
        """Webcams, network cameras and films: all that the referee opens by itself."""
        return [camera for camera in self._all if not camera.phone]

    @property
    def calibrated(self) -> list[TableCamera]:
        return [camera for camera in self._all if camera.calibration]

    def with_key(self, key: int | None = None) -> TableCamera:
        """With none, the first."""
        if camera := next((each for each in self._all if key in (None, each.key)), None):
            return camera
        raise BadInputError("That camera has been removed." if key else "Scan the code with a phone, or pick a webcam.")

    def name_of(self, camera: TableCamera) -> str:
        wired = self.wired
        return camera.phone.name if camera.phone else f"Camera {wired.index(camera) + 1 if camera in wired else ''}"

    def each(self, ask: Callable[[TableCamera], T], among: Sequence[TableCamera] = ()) -> dict[TableCamera, T]:
        """A camera that fails holds up no other. If they all do, the first one's reason is raised."""
        answers, failures = {}, []
        for camera in among or self._all or [self.with_key()]:
            try:
                answers[camera] = ask(camera)
            except BadInputError as error:
                failures.append(error)
        if not answers:
            raise failures[0]
        return answers

    def _known_as(self, camera: TableCamera) -> KnownCamera | None:
        """What is handed in goes to the cameras in their order, and what is remembered to the camera that made it."""
        if not all(known.made_by for known in self.known):
            return next(iter(self.known[self.wired.index(camera) :]), None)
        makers = [(known, known.made_by.camera) for known in self.known if known.made_by]
        same = [known for known, maker in makers if camera.chosen.is_same_as(maker)]
        missing = [(known, maker) for known, maker in makers if not any(c.chosen.is_same_as(maker) for c in self.wired)]
        moved = [known for known, maker in missing if differ_only_in_host(camera.chosen.source, maker.source)]
        in_use = [each.calibration for each in self.calibrated]
        free = (known for known in (*same, *moved) if known.calibration not in in_use)
        return next((k for k in free if camera.chosen.size_px in (None, k.calibration.camera.lens.size_px)), None)

    def _recall(self) -> None:
        """A phone is stood anew every evening, so it has nothing to recall."""
        for camera in self.wired:
            if not camera.calibration and (known := self._known_as(camera)):
                camera.adopt(known)

    def notice_arrivals(self) -> None:
        """Phones that have opened their camera page, and USB cameras that were not plugged in when they were named."""
        phones = self._phones.joined
        staying = [camera for camera in self._all if not camera.phone or camera.phone in phones]
        new = [phone for phone in phones if phone.feed.is_open and not any(each.phone is phone for each in staying)]
        self._all = (*staying, *(TableCamera(ChosenCamera(phone.id), phone) for phone in new))
        for camera in self.wired:
            with suppress(CameraError):  # opening it says so
                if camera.chosen != (identified := camera.chosen.identified()):
                    camera.chosen = identified
                    self._recall()

    def choose(self, source: str, beside_the_others: bool = False) -> None:
        """A calibrated camera keeps its size, and any other takes its best."""
        chosen = ChosenCamera.named(source)
        same = next((camera for camera in self.wired if chosen.is_same_as(camera.chosen)), None)
        replaced = [camera for camera in self.wired if camera is same or not beside_the_others]
        if len(self.wired) - len(replaced) >= MAX_CAMERAS:
            raise BadInputError(_TOO_MANY)
        self._change_to(same or TableCamera(chosen), replaced)
        self._remember()

    def choose_size(self, camera: TableCamera, size_px: Size) -> None:
        if camera.phone:
            raise BadInputError("A phone chooses its own size.")
        self._change_to(TableCamera(replace(camera.chosen, size_px=size_px)), [camera])
        self._remember()

    def borrow(self, chosen: Sequence[ChosenCamera]) -> None:
        """Changes to the cameras of an interrupted game, while those that players chose stay remembered."""
        cameras = [next((c for c in self.wired if c.chosen.is_same_as(each)), TableCamera(each)) for each in chosen]
        for camera in self.wired:
            if camera not in cameras:
                camera.close()
        self._all = (*cameras, *(camera for camera in self._all if camera.phone))
        self._recall()

    def _change_to(self, camera: TableCamera, replaced: Sequence[TableCamera]) -> None:
        """If it gives no picture, everything stays as it was."""
        before, size_px = self._all, camera.chosen.size_px
        for each in replaced:
            each.close()
        staying = [each for each in before if each not in replaced]
        staying.insert(before.index(replaced[0]) if replaced else len(staying), camera)
        self._all = tuple(staying)
        self._recall()
        try:
            height, width = camera.frame().shape[:2]
            if size_px and size_px != (width, height):
                raise BadInputError("That camera gives {}x{} pixels, and not {}x{}.".format(width, height, *size_px))
        except BadInputError:
            camera.close()
            self._all = before
            raise
        if camera.chosen.device:
            camera.chosen = replace(camera.chosen, size_px=(width, height))

    def remove(self, camera: TableCamera) -> None:
        camera.close()
        self._all = tuple(each for each in self._all if each is not camera)
        if camera.phone:
            self._phones.dismiss(camera.phone.id)
        else:
            self._remember()

    def _remember(self) -> None:
        remember(cameras=tuple(camera.chosen for camera in self.wired))

    def hand_in(self, known: Sequence[KnownCamera]) -> None:
        """In place of what was handed in at first."""
        self.known = tuple(known)
        for camera, each in zip(self.wired, known, strict=False):
            camera.adopt(each)

    def store(self, on_disk: bool = True) -> None:
        """Their calibrations and empty mats become the known table."""
        known = tuple(KnownCamera(c.calibration, c.empty, None, c.made_by) for c in self._all if c.calibration)
        if on_disk:
            kept_table.store(known)
            self._remember()
        self.known = known

    def confirm(self, cameras: Sequence[TableCamera]) -> None:
        """These have seen their mat, so each is the camera that was calibrated, whatever it is now called."""
        if not (remembered := [each for each in cameras if each.origin == "remembered" and not each.phone]):
            return
        for camera in remembered:
            camera.calibrated_at = None
            self.known = tuple(
                replace(known, made_by=camera.made_by) if known.calibration == camera.calibration else known
                for known in self.known
            )
        kept_table.rename_cameras(self.known)
        with suppress(BadInputError):  # on a full disk, the game comes first
            self._remember()

    def go_back(self) -> None:
        """To the calibrations and empty mats that were last replaced."""
        kept_table.go_back()
        self.known = kept_table.recalled()
        for camera in self._all:
            camera.close()  # so that its lens goes back to where it stood then
            camera.forget_calibration()
        self._recall()

    def close(self) -> None:
        for camera in self._all:
            camera.close()
