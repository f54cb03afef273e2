"""One sheet, or a book of them with contents and bookmarks, as PDF."""

from collections.abc import Sequence

import typst

from score2lead.page import Page
from score2lead.write import song_pages
from score2lead.write.fonts import fonts

# Users' text arrives as inputs, and so is never read as Typst source.
_DOCUMENT = b"""
#let songs = json(bytes(sys.inputs.songs))
#let is-book = sys.inputs.title != ""
#let sized(song) = (width: song.paper.at(0) * 1mm, height: song.paper.at(1) * 1mm)
#set document(title: if is-book { sys.inputs.title } else { songs.first().title }, date: none)
#show heading: none
#if is-book {
  page(..sized(songs.first()), margin: 22mm, {
    align(center, text(22pt, sys.inputs.title))
    v(6mm)
    set text(12pt)
    context table(
      columns: (1fr, auto, 10mm), align: (left, left, right), stroke: (bottom: 0.3pt + gray, rest: none),
      ..songs.zip(query(heading)).map(((song, start)) => {
        (song.title, song.key, str(start.location().page())).map(cell => link(start.location(), cell))
      }).flatten()
    )
  })
}
#for song in songs {
  for (index, svg) in song.pages.enumerate() {
    page(..sized(song), margin: 0pt, {
      if is-book and index == 0 { place(heading(song.title)) }
      place(image(bytes(svg), format: "svg", width: 100%, height: 100%))
      if is-book { place(bottom + center, dy: -6mm, context text(9pt, str(here().page()))) }
    })
  }
}
"""


def render(page: Page) -> bytes:
    return bound([song_pages.render(page)], "")


def bound(songs: Sequence[bytes], title: str) -> bytes:
    """From what `song_pages` rendered. With a title, it is a book."""
    inputs = {"title": title, "songs": f"[{b','.join(songs).decode()}]"}
    return typst.compile(_DOCUMENT, sys_inputs=inputs, font_paths=fonts())
