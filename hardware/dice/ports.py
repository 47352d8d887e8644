"""Which serial port is the dice. Nothing here opens one: that can reset somebody's 3D printer."""

from __future__ import annotations

from dataclasses import dataclass

from serial.tools.list_ports import comports

_USUAL_MAKERS = {0x2341: "Arduino", 0x1A86: "CH340", 0x0403: "FTDI", 0x10C4: "CP210x"}


@dataclass(frozen=True)
class Port:
    """`usb` knows the same device again under a new name: by its serial number, or else by its socket."""

    name: str
    plain: bool = False
    usb: str | None = None

    @classmethod
    def named(cls, name: str, plain: bool = False) -> Port:
        return cls(name, plain, _usb_devices().get(name))

    def current_name(self) -> str | None:
        if self.usb is None:
            return self.name
        return next((name for name, usb in _usb_devices().items() if usb == self.usb), None)


def _usb_devices() -> dict[str, str]:
    return {
        port.device: f"{port.vid}:{port.pid}:{port.serial_number or port.location}" for port in comports() if port.vid
    }


def _described(description: str) -> str:
    return "A serial port" if description == "n/a" else description  # pyserial's word for having none


def listed() -> list[tuple[str, str, bool]]:
    """Each port's name, description, and whether it is likely to be dice; the likely ones first."""
    ports = [
        (port.device, _USUAL_MAKERS.get(port.vid or 0, _described(port.description)), port.vid in _USUAL_MAKERS)
        for port in comports()
    ]
    return sorted(ports, key=lambda port: (not port[2], port[0]))
