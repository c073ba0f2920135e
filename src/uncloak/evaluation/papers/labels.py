"""Labels for a figure from a user's names: short, all different, and in characters that some font can draw."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from matplotlib import font_manager

_USUAL_FONT = "DejaVu Sans"
_PLACEHOLDERS = "Last Resort"  # matplotlib's font of boxes


class Labels:
    """Those of one figure. `key` explains each that is not its name as written."""

    def __init__(self) -> None:
        self.fonts = [_USUAL_FONT]
        self.key: dict[str, str] = {}
        self.lacking = False  # whether no font has some name's characters

    def __call__(self, names: Iterable[str], most: int) -> list[str]:
        names = list(names)
        head, tail = (most - 1) // 2, most // 2
        short = [name if len(name) <= most else f"{name[:head]}…{name[-tail:]}" for name in names]
        short = [label if self._drawable(label) else "" for label in short]
        counts, labels = Counter(short), []
        for number, (name, label) in enumerate(zip(names, short, strict=True), 1):
            if name and (not label or counts[label] > 1):
                label = f"#{number} {label}".strip()
            if label != name:
                while self.key.setdefault(label, name) != name:  # a comment's number may be a topic's too
                    label += "′"
            labels.append(label)
        return labels

    def _drawable(self, label: str) -> bool:
        fonts = list(map(_font_with, label))
        self.fonts += [font for font in dict.fromkeys(fonts) if font and font not in self.fonts]
        self.lacking |= not all(fonts)
        return all(fonts)


@cache
def _font_with(character: str) -> str | None:
    if not character.isprintable():
        return None
    for name, path in _installed():
        try:
            if font_manager.get_font(path).get_char_index(ord(character)):
                return name
        except (OSError, RuntimeError):  # removed since matplotlib listed it
            continue
    return None


@cache
def _installed() -> Sequence[tuple[str, str]]:
    """Each family's upright file of ordinary weight: the usual family, and then those without serifs."""
    fonts = [font for font in font_manager.fontManager.ttflist if font.style == "normal" and font.weight == 400]
    files = {font.name: font.fname for font in fonts if not font.name.startswith(_PLACEHOLDERS)}
    return sorted(files.items(), key=lambda each: (each[0] != _USUAL_FONT, "Sans" not in each[0], each[0]))
