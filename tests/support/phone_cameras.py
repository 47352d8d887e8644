"""A referee that listens for phones on the loopback address, and a stand-in for a phone's camera."""

import base64
from contextlib import closing, contextmanager
from unittest.mock import patch

import cv2
import numpy as np

from referee.dashboard import access
from referee.dashboard.access import Access
from referee.dashboard.phones.server import PhoneServer
from referee.dashboard.server import listen
from referee.session.game_night import GameNight
from referee.session.setup.preparation import Preparation

# The lenses are named as an iPhone names them, and lock as Android's do. `scene` says what stands before them.
STAND_IN = """
  window.scene = { size: [400, 300], model: 100, player: 5, pan: 0, walking: false, busy: false, hidden: false };
  window.opened = [];
  window.modes = {};
  const lenses = ["Front Camera", "Back Triple Camera", "Back Ultra Wide Camera", "Back Camera"];
  const canvas = document.createElement("canvas");
  setInterval(() => {
    [canvas.width, canvas.height] = scene.size;
    const pen = canvas.getContext("2d");
    const box = (colour, ...where) => { pen.fillStyle = colour; pen.fillRect(...where); };
    scene.pan += scene.walking * 7;
    box("#675", 0, 0, 400, 400);
    for (let n = 0; n < 99; n++) box("#ba8", (n * 61 + scene.pan) % 400, (n * 97) % 400, 12, 12);
    box("#22d", scene.model, 150, 14, 14);
    box("#d22", scene.player, 5, 60, 30);
    if (modes.exposureMode === "manual") box("#0009", 0, 0, 400, 400);
  }, 100);
  navigator.mediaDevices.enumerateDevices = async () =>
    lenses.map((label) => ({ kind: "videoinput", label, deviceId: label }));
  navigator.mediaDevices.getUserMedia = async ({ video }) => {
    if (scene.busy) throw new DOMException("", "NotReadableError");
    const [stream, deviceId] = [canvas.captureStream(), video.deviceId?.exact ?? lenses[1]];
    const either = ["continuous", "manual"];
    opened.push(deviceId);
    window.track = Object.assign(stream.getVideoTracks()[0], {
      getSettings: () => ({ deviceId }),
      getCapabilities: () => ({ focusMode: either, exposureMode: either }),
      applyConstraints: async ({ advanced }) => Object.assign(modes, ...advanced),
    });
    return stream;
  };
  Object.defineProperty(document, "hidden", { get: () => scene.hidden });
  window.hide = (hidden) => { scene.hidden = hidden; document.dispatchEvent(new Event("visibilitychange")); };
  window.wakeLocks = 0;
  navigator.wakeLock.request = async () => {
    if (!window.tapped) throw new DOMException("", "NotAllowedError");
    return wakeLocks++, new EventTarget();
  };
  addEventListener("pointerdown", () => (window.tapped = true));
"""
# A camera that films whichever picture it is given.
FILMING = """
  const [canvas, shown] = [document.createElement("canvas"), new Image()];
  const draw = () => shown.complete && canvas.getContext("2d").drawImage(shown, 0, 0);
  window.show = async (jpeg) => {
    shown.src = `data:image/jpeg;base64,${jpeg}`;
    await shown.decode();
    if (canvas.width !== shown.width) [canvas.width, canvas.height] = [shown.width, shown.height];
    draw();
  };
  const first = show("%s");
  setInterval(draw, 200);
  navigator.mediaDevices.getUserMedia = async () => (await first, canvas.captureStream());
"""


def encoded(jpeg):
    return base64.b64encode(jpeg).decode()


def jpeg(size=(320, 240), shade=90):
    return cv2.imencode(".jpg", np.full((size[1], size[0], 3), shade, np.uint8))[1].tobytes()


def free_port():
    with listen(0) as listener:
        return listener.getsockname()[1]


@contextmanager
def inviting(port):
    """Gives the night and the camera code's link. Phones are listened for on this port."""
    with patch.object(access, "lan_address", lambda: "127.0.0.1"), closing(GameNight(Preparation())) as night:
        night.phones.served_by(server := PhoneServer(night, Access(port - 1)))
        night.phones.invite()
        yield night, server.open()
