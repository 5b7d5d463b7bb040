"""The figures of one report as blocks: each with how to read it, and beside its ggplot2 twin where R drew one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from reportgen.report.blocks import Figure, Image
from reportgen.report.wording import Wording, shortened


@dataclass(frozen=True)
class Gallery:
    words: Wording
    drawings: Mapping[str, str]

    def named(self, *kinds: str) -> list[str]:
        """Every figure of these kinds, such as `confusion-0` and `confusion-1` for `confusion`."""
        return [name for kind in kinds for name in self.drawings if name.partition("-")[0] == kind]

    def in_pairs(self, *kinds: str) -> Iterator[Figure]:
        names = self.named(*kinds)
        for start in range(0, len(names), 2):
            pair = names[start : start + 2]
            yield Figure(tuple(self._image(name) for name in pair), self._caption(*pair))

    def wide(self, name: str, text: str | None = None, label: str | None = None) -> Iterator[Figure]:
        if name in self.drawings:
            image = self._image(text or name, svg=self.drawings[name])
            yield Figure(
                (Image(name, image.svg, image.alt, label or image.label, wide=True),), self._caption(text or name)
            )

    def with_twins(self, *kinds: str) -> Iterator[Figure]:
        parity, texts = self.words.result.parity, self.words.texts
        twins = {figure.name: figure.svg[texts.language] for figure in parity.figures}
        names = self.named(*kinds)
        if not twins.keys() & names:
            yield from self.in_pairs(*kinds)
            return
        for name in names:
            ours = self._image(name)
            images = [Image(name, ours.svg, ours.alt, texts("figure_by.python", title=ours.label))]
            if name in twins:
                label = texts("figure_by.r_on_sample" if parity.sample_rows else "figure_by.r", title=ours.label)
                images.append(Image(f"{name}-r", twins[name], f"{label}. {self._caption(name)}", label))
            yield Figure(tuple(images), self._caption(name))

    def _image(self, name: str, svg: str | None = None) -> Image:
        kind, _, number = name.partition("-")
        title, models = self.words.texts(f"caption.{kind}.title"), self.words.result.models
        label = f"{title}: {shortened(models[int(number)])}" if number and len(models) > 1 else title
        return Image(name, svg or self.drawings[name], f"{label}. {self._caption(name)}", label)

    def _caption(self, *names: str) -> str:
        texts = self.words.texts
        readings = list(dict.fromkeys(texts(f"caption.{name.partition('-')[0]}.reading") for name in names))
        return readings[0] if len(readings) == 1 else texts("caption.pair", first=readings[0], second=readings[1])
