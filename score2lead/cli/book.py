"""Collecting the songs of a batch into one PDF."""

from pathlib import Path

from score2lead.cli.terminal import say
from score2lead.files import refuse_existing, write_atomically


class Book:
    def __init__(self, path: Path, title: str | None, force: bool) -> None:
        self._path, self._title, self._force = path, title or path.stem, force
        self._songs: list[bytes] = []
        self._refuse_to_replace()

    def add(self, song: bytes) -> None:
        self._songs.append(song)

    def finish(self, is_complete: bool) -> None:
        """A book that lacks a song would be found out on stage, so none is written."""
        from score2lead.write.pdf import bound

        if not is_complete or not self._songs:
            say(f"{self._path} was not written")
            return
        self._refuse_to_replace()
        write_atomically(self._path, bound(self._songs, self._title))
        say(f"wrote {self._path}")

    def _refuse_to_replace(self) -> None:
        if not self._force:
            refuse_existing(self._path)
