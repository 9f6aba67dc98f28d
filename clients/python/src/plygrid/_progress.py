"""The progress bar."""

import sys
from typing import Self

from tqdm import tqdm


class Bar:
    """With `shown=None`, it shows only where somebody is watching."""

    def __init__(self, shown: bool | None, unit: str, total: int | None = None) -> None:
        if shown is None:
            shown = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
        # The bar of plain text needs no widgets in a notebook.
        self._bar = tqdm(total=total, unit=f" {unit}", disable=not shown, miniters=0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close()

    def show(self, done: int, total: int | None = None, note: str = "") -> None:
        if total is not None:
            self._bar.total = total
        is_news = note != (getattr(self._bar, "postfix", None) or "")
        self._bar.set_postfix_str(note, refresh=is_news)
        self._bar.update(done - self._bar.n)
