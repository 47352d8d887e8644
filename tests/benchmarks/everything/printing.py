"""The benchmark's tables, as Markdown."""


def heading(*columns):
    print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")


def row(name, *cells):
    """The name is code as far as its first comma."""
    code, comma, words = name.partition(",")
    print(f"| `{code}`{comma}{words} | {' | '.join(cells)} |", flush=True)


def duration(seconds):
    if seconds >= 0.995:
        return f"{seconds:.1f} s"
    return f"{seconds * 1000:.0f} ms" if seconds >= 0.00995 else f"{seconds * 1000:.1f} ms"


def cell(timing, floor):
    """One that fails says so, and the others are still timed."""
    try:
        seconds = timing()
    except AssertionError as error:
        return f"FAILED: {' '.join(str(error).split())[-200:]}"
    ratio = seconds / floor
    return f"{duration(seconds)} / {duration(floor)} = {ratio:.{0 if ratio >= 9.95 else 1}f}"
