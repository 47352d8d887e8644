"""Shows one frame as a camera's thread does, and gives any sighting that comes of it."""


def tracked(tracker, camera, frame, t, settled=False):
    tracker.look(camera, frame, t, settled)
    return tracker.wait(t)


def reported(reporter, camera, frame, t, settled=False):
    reporter.take_hints()
    return tracked(reporter, camera, frame, t, settled)
