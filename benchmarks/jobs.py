"""Whole jobs on the small tables that labs have: Automatic, a fit with chances, and a bare fit."""

from dataclasses import replace

from benchmarks.common import PLAIN, Data, Ratios, clustered, heading, line, ms, public, timed, times
from benchmarks.peers import calibration_time, fastest_fit, peers, search_time
from benchmarks.samples import load
from engine.core.results import Request
from engine.estimators import FuzzySVC
from engine.models.training import train


def _lab_tables(seed: int) -> list[Data]:
    whole = public("wdbc_se", "japanese_vowels", "Raisin_Dataset", "fermi_3fgl")
    parts = [
        data.head(rows, seed)
        for data, rows in zip(public("saheart", "kepler_koi"), (150, 3000), strict=False)
    ]
    return [
        *whole,
        *parts,
        clustered(100, 8, seed),
        clustered(300, 40, seed, 4),
        clustered(2000, 20, seed, 3),
    ]


def search(seed: int) -> None:
    heading(
        "Automatic, with chances and its verdicts on the table", ["Data", "Ours, ms", "Peer, ms", "Ratio"]
    )
    warm_up, ratios = clustered(1000, 5, seed), Ratios()
    search_time(warm_up)  # starts the peer's worker processes
    train(warm_up.dataset(), Request("auto"))
    for data in _lab_tables(seed):
        ours, peer = timed(train, data.dataset(), Request("auto"))[0], search_time(data)
        line(data.title, ms(ours), ms(peer), ratios.add(data, peer / ours))
    line("Geometric mean", "", "", ratios)
    for data in public("olive_oil_ftir"):
        # With the wavenumbers as the features' names, so that the treatments of spectra are tried.
        dataset = replace(data.dataset(), features=load(data.name).features, cells=load(data.name).cells)
        ours, peer = timed(train, dataset, Request("auto"))[0], search_time(data)
        line("Spectra: olive_oil_ftir, 120 × 570", ms(ours), ms(peer), times(peer / ours))
    long = clustered(100_000, 20, seed)
    ours, peer = timed(train, long.dataset(), Request("auto"))[0], search_time(long.head(5000, seed))
    line(f"{long.name}, and the peer on 5,000 rows", ms(ours), ms(peer), times(peer / ours))


def chances(seed: int) -> None:
    heading("A fit with chances", ["Data", "Kernel", "Ours, ms", "Fastest peer, calibrated", "Ratio"])
    ratios = Ratios()
    for data in _lab_tables(seed):
        for kernel in ("linear", "rbf"):
            ours = timed(FuzzySVC(**{**PLAIN, "confidence": 0.9}, kernel=kernel).fit, data.x, data.y)[0]
            _, name, peer = fastest_fit(kernel, data)
            line(data.title, kernel, ms(ours), name, ratios.add(data, calibration_time(peer, data) / ours))
    line("Geometric mean", "", "", "", ratios)


def small(seed: int) -> None:
    columns = ["Data", "Kernel", "Ours, ms", "libsvm", "Fastest peer", "Its ratio"]
    heading("Bare fits of 50 to 500 rows, estimator against estimator", columns)
    shapes = ((50, 4, 2), (150, 4, 3), (200, 20, 2), (120, 10, 6), (500, 20, 6), (60, 700, 2), (500, 300, 3))
    sets = [clustered(rows, features, seed, classes) for rows, features, classes in shapes]
    against_libsvm, against_fastest = Ratios(), Ratios()
    for data in sets + public("parkinson_replicates", "fermi_gp_paper", "saheart", "olive_oil_ftir"):
        for kernel in ("linear", "rbf"):
            ours = timed(FuzzySVC(**PLAIN, kernel=kernel).fit, data.x, data.y)[0]
            libsvm = timed(peers(kernel, data)["libsvm"].fit, data.x, data.y)[0]
            best, name, _ = fastest_fit(kernel, data)
            ratios = (
                against_libsvm.add(data, libsvm / ours),
                against_fastest.add(data, min(best, libsvm) / ours),
            )
            line(data.title, kernel, ms(ours), ratios[0], name, ratios[1])
    line("Geometric mean", "", "", against_libsvm, "", against_fastest)
