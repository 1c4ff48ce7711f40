"""A program that prints the words and ruled lines of scanned pages as JSON: `ocr.py PATH PAGE...`.

The path is a PDF, or a folder with a picture of each page: `1.png` and so on.

It runs alone so that no other process loads the OCR libraries, and their memory goes back when it ends.
"""

import json
import math
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby
from pathlib import Path
from statistics import median
from typing import Any

import cv2
import numpy as np
import pypdfium2 as pdfium
from PIL import Image
from rapidocr import RapidOCR

SECONDS_A_PAGE = 300
_LONGEST_SIDE = 1984  # pixels; about 170 to the inch on A4
_HEIGHT = 842  # positions are given as if on A4, whatever size the scanner stated
_SHORTEST_RULE = 45
_LONGEST_PIECE = 2000  # the library shrinks a longer one
_SHORTEST_PIECE = 800

# The models that come inside the package: any other would be downloaded.
_SETTINGS = {
    "Global.log_level": "error",
    "Global.text_score": 0.0,
    "Global.use_cls": False,  # it turns some upright lines over
    "Global.return_word_box": True,
    "Global.return_single_char_box": True,
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,
}


def lines_of(engine: RapidOCR, image: Image.Image) -> list[Any]:
    """Each line's corners, text and characters, with the confidence and corners of each character."""
    lines = []
    for box in pieces(image):
        signal.setitimer(signal.ITIMER_PROF, SECONDS_A_PAGE)
        found: Any = engine(image.crop(box))
        if getattr(found, "txts", None):
            for corners, text, characters in zip(found.boxes, found.txts, found.word_results, strict=False):
                placed = [(each, score, np.add(points, box[:2])) for each, score, points in characters]
                lines.append((np.add(corners, box[:2]), text, placed))
    return lines


def pieces(image: Image.Image) -> Iterator[tuple[int, int, int, int]]:
    """Cuts a long picture where it is blankest, since shrinking it would make it illegible."""
    is_tall, length = image.height > image.width, max(image.size)
    grey = np.array(image.convert("L"))
    changes = np.abs(np.diff((grey if is_tall else grey.T).astype(np.int16))).sum(axis=1)
    busy = np.convolve(changes, np.ones(15), "same")
    start = 0
    while start < length:
        end = length
        if length - start > _LONGEST_PIECE:
            latest = min(start + _LONGEST_PIECE, length - _SHORTEST_PIECE)
            end = latest - int(busy[latest - 400 : latest][::-1].argmin()) - 1
        yield (0, start, image.width, end) if is_tall else (start, 0, end, image.height)
        start = end


def confidence(lines: list[Any]) -> float:
    scores = [score for _, _, characters in lines for _, score, _ in characters]
    return sum(scores) / len(scores) if scores else 0.0


def upright(engine: RapidOCR, image: Image.Image) -> tuple[Image.Image, list[Any]]:
    """Returns the image turned upright, and its lines. Pages may be scanned sideways or upside down."""
    lines = lines_of(engine, image)
    tall = [np.ptp(box[:, 1]) > np.ptp(box[:, 0]) for box, text, _ in lines if len(text) > 3]
    if sum(tall) > len(tall) / 2:
        image = image.rotate(90, expand=True)
        lines = lines_of(engine, image)
    if lines and confidence(lines) < 0.85:
        other = image.rotate(180)
        if confidence(turned := lines_of(engine, other)) > confidence(lines):
            return other, turned
    return image, lines


def skew(lines: list[Any]) -> float:
    edges = sorted((box[1] + box[2] - box[0] - box[3] for box, _, _ in lines), key=lambda edge: -edge[0])
    return median(math.degrees(math.atan2(y, x)) for x, y in edges[: len(edges) // 4 + 1]) if edges else 0.0


def words_of(line: Any, straighten: Any, scale: float) -> Iterator[dict[str, Any]]:
    corners, text, characters = line
    ys = np.sort(cv2.transform(np.array([corners], float), straighten)[0, :, 1]) * scale
    top, bottom = ys[:2].mean(), ys[2:].mean()
    margin = 0.12 * (bottom - top)  # the detector pads its boxes
    remaining = iter(characters)
    for is_space, run in groupby(text, str.isspace):
        word = "".join(run)
        if not is_space and (own := [each for _, each in zip(word, remaining, strict=False)]):
            points = np.array([[point for _, _, box in own for point in box]], float)
            xs = cv2.transform(points, straighten)[0, :, 0] * scale
            yield {
                "text": word,
                "box": (xs.min(), top + margin, xs.max(), bottom - margin),
                "size": bottom - top - 2 * margin,
                "confidence": min(score for _, score, _ in own),
            }


def rules_of(image: Image.Image, straighten: Any, scale: float) -> Iterator[list[float]]:
    grey = cv2.warpAffine(np.array(image.convert("L")), straighten, image.size, borderValue=255)
    ink = cv2.adaptiveThreshold(grey, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 25, 20)
    for shape in ((1, _SHORTEST_RULE), (_SHORTEST_RULE, 1)):
        runs = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(shape, np.uint8))
        for x, y, width, height, _ in cv2.connectedComponentsWithStats(runs)[2][1:].tolist():
            if min(width, height) < 12:
                yield [edge * scale for edge in (x, y, x + width, y + height)]


def pictures(path: Path, numbers: Sequence[str]) -> Iterator[Image.Image]:
    if path.is_dir():
        yield from (Image.open(path / f"{number}.png").convert("RGB") for number in numbers)
        return
    document = pdfium.PdfDocument(path)
    for number in numbers:
        signal.setitimer(signal.ITIMER_PROF, SECONDS_A_PAGE)
        with closing(document[int(number) - 1]) as page:
            yield page.render(scale=_LONGEST_SIDE / max(page.get_size())).to_pil()


def read_page(engine: RapidOCR, picture: Image.Image) -> dict[str, Any]:
    image, lines = upright(engine, picture)
    scale = _HEIGHT / _LONGEST_SIDE
    straighten = cv2.getRotationMatrix2D((image.width / 2, image.height / 2), skew(lines), 1)
    return {
        "box": (0, 0, image.width * scale, image.height * scale),
        "words": [word for line in lines for word in words_of(line, straighten, scale)],
        "rules": list(rules_of(image, straighten, scale)),
    }


def main(path: str, *numbers: str) -> None:
    cv2.setNumThreads(1)
    engine = RapidOCR(params=_SETTINGS)
    for picture in pictures(Path(path), numbers):
        print(json.dumps(read_page(engine, picture)), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
