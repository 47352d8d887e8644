"""pyserial's own Windows code, over a stand-in for the system's calls."""

import ctypes
import importlib.util
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
import serial


@pytest.mark.parametrize(
    ("failure", "advice"),
    [
        (OSError(2, "The system cannot find the file specified.", None, 2), "no such port"),
        (OSError(13, "Zugriff verweigert", None, 5), "port is busy"),
        (OSError(22, "The semaphore timeout period has expired.", None, 121), "Bluetooth"),
        (OSError(13, "A device attached to the system is not functioning.", None, 31), "driver"),
        (OSError(22, "The parameter is incorrect.", None, 87), "cannot be opened"),
    ],
)
def test_a_port_that_will_not_open_gets_its_own_advice(failure, advice, refusal, monkeypatch):
    win32 = Mock(INVALID_HANDLE_VALUE=-1, GENERIC_READ=0, GENERIC_WRITE=0)
    win32.configure_mock(FILE_ATTRIBUTE_NORMAL=0, FILE_FLAG_OVERLAPPED=0, **{"CreateFile.return_value": -1})
    monkeypatch.setitem(sys.modules, "serial.win32", win32)
    monkeypatch.setattr(serial, "win32", win32, raising=False)
    monkeypatch.setattr(ctypes, "WinError", lambda: failure, raising=False)
    spec = importlib.util.spec_from_file_location("serialwin32", Path(serial.__file__).with_name("serialwin32.py"))
    spec.loader.exec_module(windows := importlib.util.module_from_spec(spec))
    monkeypatch.setattr(serial, "Serial", windows.Serial)
    assert advice in refusal("dice", "COM3")
