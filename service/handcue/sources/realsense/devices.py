"""The RealSense cameras that are attached."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

from handcue.errors import HandcueError
from handcue.libraries import library


@dataclass(frozen=True, slots=True)
class Device:
    name: str
    serial: str
    firmware: str
    usb: str
    """Such as "3.2" or "2.1". Empty if unknown, like the others."""

    @classmethod
    def of(cls, handle: Any) -> Self:
        info = library("pyrealsense2").camera_info
        fields = info.name, info.serial_number, info.firmware_version, info.usb_type_descriptor
        return cls(*(handle.get_info(field) if handle.supports(field) else "" for field in fields))

    def __str__(self) -> str:
        facts = {"serial": self.serial, "firmware": self.firmware, "USB": self.usb}
        return f"{self.name} ({', '.join(f'{name} {fact}' for name, fact in facts.items() if fact)})"


def list_devices() -> list[Device]:
    """Answers at once, and starts no stream."""
    rs = library("pyrealsense2")
    with camera_errors():
        return [device for device, _ in attached(rs.context())]


def attached(context: Any) -> list[tuple[Device, Any]]:
    """Each with the SDK's handle. One that will not answer is an error only if there is no other."""
    listed, found, fault = context.query_devices(), [], None
    for index in range(len(listed)):
        try:
            handle = listed[index]
            # The SDK also lists ordinary webcams.
            if any(s.stream_type().name == "depth" for sensor in handle.sensors for s in sensor.profiles):
                found.append((Device.of(handle), handle))
        except RuntimeError as error:
            fault = error
    if fault and not found:
        raise fault
    return found


@contextmanager
def camera_errors() -> Iterator[None]:
    """The SDK reports every fault as a RuntimeError."""
    try:
        yield
    except RuntimeError as error:
        cause = " ".join(str(error).split())
        raise HandcueError(
            f"cannot use the RealSense ({cause}): close any program that uses it, or plug it in again; "
            "on Linux, install librealsense's udev rules"
        ) from error
