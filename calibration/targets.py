"""The printed targets: the sheet, and the four corner cards."""

from __future__ import annotations

import io

import cv2
import numpy as np
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from tabletop.shapes import Array

DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
SQUARES, SQUARE_MM, MARKER_MM = (7, 5), 36, 27
SHEET = cv2.aruco.CharucoBoard(SQUARES, SQUARE_MM, MARKER_MM, DICTIONARY)
CARD_IDS = (46, 47, 48, 49)  # counter-clockwise from the origin
CARD_MM, CARD_MARKER_MM = 70, 50

_PAGE_MM = (279, 210)  # fits within both A4 and Letter
_CARD_PLACES = ("the origin", "along the long edge from 1", "opposite 1", "along the short edge from 1")


def sheet_picture(px_per_mm: int) -> Array:
    return SHEET.generateImage((SQUARES[0] * SQUARE_MM * px_per_mm, SQUARES[1] * SQUARE_MM * px_per_mm))


def card_picture(card_id: int, px_per_mm: int) -> Array:
    """`px_per_mm` is a multiple of 3, so that each of the marker's six cells is whole pixels."""
    marker = DICTIONARY.generateImageMarker(card_id, CARD_MARKER_MM * px_per_mm)
    return np.pad(marker, (CARD_MM - CARD_MARKER_MM) // 2 * px_per_mm, constant_values=255)


def _draw(page: Canvas, picture: Array, px_per_mm: int, left: float, top: float) -> None:
    """As one filled path, which prints with sharp edges and no seams."""
    path = page.beginPath()
    starts = np.flatnonzero(np.diff(picture, axis=0, prepend=1).any(axis=1))
    for first, last in zip(starts, [*starts[1:], len(picture)], strict=True):
        for start, end in np.flatnonzero(np.diff(picture[first] < 128, prepend=False, append=False)).reshape(-1, 2):
            x, y = left + start / px_per_mm, top - last / px_per_mm
            path.rect(x, y, (end - start) / px_per_mm, (last - first) / px_per_mm)
    page.drawPath(path, stroke=0, fill=1)


def targets_pdf() -> bytes:
    out = io.BytesIO()
    page = Canvas(out, pagesize=(_PAGE_MM[0] * mm, _PAGE_MM[1] * mm))
    page.setTitle("Table Referee calibration targets")
    page.scale(mm, mm)
    page.setFont("Helvetica", 3)
    _draw(page, sheet_picture(2), 2, 13.5, 197)
    page.drawString(13.5, 8, "Table Referee sheet. Glue it to stiff card. Print both pages at the same scale.")
    page.showPage()

    page.scale(mm, mm)
    page.setFont("Helvetica", 3)
    page.setLineWidth(0.1)
    page.drawString(
        20, 198, "Cut along the lines. Lay each card flush in its corner of the mat, with its dot outermost."
    )
    page.drawString(20, 193, "Seen from above, cards 1 to 4 run counter-clockwise.")
    for index, card_id in enumerate(CARD_IDS):
        left, top = 50 + index % 2 * 105, 183 - index // 2 * 88
        _draw(page, card_picture(card_id, 3), 3, left, top)
        page.rect(left, top - CARD_MM, CARD_MM, CARD_MM)
        page.circle(left + 3, top - 3, 0.9, stroke=0, fill=1)
        page.drawCentredString(left + CARD_MM / 2, top - CARD_MM + 1.5, f"{index + 1}: {_CARD_PLACES[index]}")
    page.save()
    return out.getvalue()
