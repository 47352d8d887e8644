"""What can go wrong with a camera."""

from tabletop.errors import BadInputError


class CameraError(BadInputError):
    """`advice` never names the camera, so it can go into a public report."""

    def __init__(self, camera: str, advice: str) -> None:
        super().__init__(f"No picture from {camera}. {advice}")
        self.advice = advice


class DamagedImageError(BadInputError):
    """One frame was cut short on its way. The next is likely to be whole."""

    def __init__(self) -> None:
        super().__init__("The camera's pictures are arriving damaged. Check its cable or the Wi-Fi.")
