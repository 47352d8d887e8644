import threading
from concurrent.futures import ThreadPoolExecutor, wait

from referee.session.play.vision_lock import VisionLock


def test_cameras_read_at_the_same_time_and_anything_else_waits_for_them_all():
    lock, all_reading, done = VisionLock(), threading.Barrier(3, timeout=20), threading.Event()

    def read():
        with lock.reading():
            all_reading.wait()
            done.wait(20)

    def tell_the_game():
        with lock.alone():
            return lock.is_being_read

    with ThreadPoolExecutor(3) as pool:
        for _ in range(2):
            pool.submit(read)
        all_reading.wait()
        telling = pool.submit(tell_the_game)
        was_kept_waiting = bool(wait([telling], timeout=0.1).not_done)
        done.set()
    assert (was_kept_waiting, telling.result()) == (True, False)
