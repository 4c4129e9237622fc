"""The course of a swarm's search."""

from engine.core.search import Search
from engine.files.stored.arrays import ANY, Integers, Numbers
from engine.files.stored.records import Count, Record, Share, require


class SearchRecord(Record, kw_only=True):
    alpha: Share
    classes: tuple[Count, Count]
    planned: Count
    best: Numbers
    mean: Numbers
    violation: Numbers
    planes: Numbers
    particles: Numbers
    axes: Integers

    @classmethod
    def of(cls, search: Search) -> "SearchRecord":
        return cls(
            alpha=search.alpha,
            classes=search.classes,
            planned=search.planned,
            best=Numbers(search.best),
            mean=Numbers(search.mean),
            violation=Numbers(search.violation),
            planes=Numbers(search.planes),
            particles=Numbers(search.particles),
            axes=Integers(search.axes),
        )

    def value(self) -> Search:
        best = self.best.shaped(ANY)
        steps = len(best)
        require(steps and self.particles.values.size, "a search has no iterations")
        planes = self.planes.shaped(steps, ANY)
        return Search(
            alpha=self.alpha,
            classes=self.classes,
            planned=self.planned,
            best=best,
            mean=self.mean.shaped(steps),
            violation=self.violation.shaped(steps),
            planes=planes,
            particles=self.particles.shaped(steps, ANY, 2),
            axes=self.axes.within(0, planes.shape[1] - 1, 2),
        )
