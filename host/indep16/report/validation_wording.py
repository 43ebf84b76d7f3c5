"""A validation's figures in words, for the terminal and the page alike."""

from collections.abc import Iterator

from indep16.validation.summary import Figures

Rows = list[list[object]]


def _share(rate: Figures | None) -> str:
    return f"{rate['rate']:.3f} ({rate['low']:.3f}-{rate['high']:.3f})" if rate else "-"


def _rates(networks: Figures, section: str, names: dict[str, str] | None = None) -> Rows:
    heads: list[object] = [
        head for name in networks for head in (name, f"Pearson at {name}'s rate")
    ]
    kinds = next(iter(networks.values()))[section]
    return [["", *heads]] + [
        [
            (names or {}).get(kind, kind),
            *(_share(rate) for one in networks.values() for rate in one[section][kind].values()),
        ]
        for kind in kinds
    ]


def _agreement(figures: Figures) -> Iterator[tuple[str, Rows]]:
    networks = figures["networks"]
    yield (
        "Board against the float reference:",
        [
            ["network", "real faults", "verdicts that differ within tolerance of a threshold"],
            *([name, one["faults"], one["near_threshold"]] for name, one in networks.items()),
        ],
    )
    if paper := networks.get("paper"):
        yield (
            "Errors of the paper's functionals:",
            [
                ["", "largest", "typical", "largest, as a share of its tolerance"],
                *(
                    [name, *(f"{e:.2g}" for e in error.values())]
                    for name, error in paper["errors"].items()
                ),
            ],
        )
        conversion = figures["conversion"]
        yield (
            (
                f"Apart from that, converting to 16 bits moved r by {conversion['largest_change_in_r']:.2g} "
                f"at most, and changed {conversion['paper_verdicts_changed']} of the paper's verdicts."
            ),
            [],
        )
        yield (
            "Hamming spectrum of independent normal buffers:",
            [
                ["", "h = 0", "h = 1", "h = 2", "h = 3", "h ≥ 2"],
                *(
                    [who, *(f"{share:.4f}" for share in (*lines, sum(lines[2:])))]
                    for who, lines in [
                        ("board", paper["spectrum"]),
                        ("paper", paper["published_spectrum"]),
                    ]
                ),
            ],
        )


def sections(figures: Figures) -> Iterator[tuple[str, Rows]]:
    """Sentences, each with the table that follows it, if any."""
    networks = figures["networks"]
    yield (
        (
            f"Board {figures['board']}: {figures['description']}. {figures['buffers']:,} buffers, "
            f"{figures['resends']:,} resent, {figures['restarts']} restarts."
        ),
        [],
    )
    yield from ((note, []) for note in figures["notes"])
    yield from _agreement(figures)
    yield (
        f"False alarms, with 95% intervals (wide's alpha is {figures['alpha']:g}):",
        _rates(networks, "false_alarms"),
    )
    yield (
        "Misses, with Pearson set to the same false alarms on normal data:",
        _rates(networks, "misses"),
    )
    if "data" in next(iter(networks.values())):
        names = {"flagged": "flagged", "shuffled": "false alarms, shuffled"}
        yield (
            "Real feature pairs, in 16 random rows of one person:",
            _rates(networks, "data", names),
        )
    if best := networks.get("wide", {}).get("recommendation"):
        yield (
            (
                f"Recommended alpha: {best['alpha']:g}. It gave {best['false_alarms']:.2%} false alarms "
                f"and {best['misses']:.1%} misses: an expected loss of {best['expected_loss']:.3g} a pair."
            ),
            [],
        )
    yield _outcome(figures), []


def _outcome(figures: Figures) -> str:
    problems = ["the self-test failed"] * (not figures["self_test_passed"])
    problems += [f"{figures['faults']:,} real faults"] * bool(figures["faults"])
    if problems:
        replay = f" Resend them with --replay {figures['saved']}" if figures["saved"] else ""
        return f"FAILED: {' and '.join(problems)}.{replay}"
    if figures["stopped_early"]:
        return f"STOPPED EARLY, with no real fault so far: {figures['stopped_early']}"
    return "PASSED: no real fault."
