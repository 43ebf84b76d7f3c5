"""A validation's figures in words, for the terminal and the page alike."""

from collections.abc import Iterator, Sequence

from indep16.validation.summary import Figures

Rows = Sequence[Sequence[object]]
Section = tuple[str, Rows]  # a sentence, and the table that follows it, if any


def _share(rate: Figures | None) -> str:
    return f"{rate['rate']:.3f} ({rate['low']:.3f}-{rate['high']:.3f})" if rate else "-"


def _rates(networks: Figures, section: str) -> Rows:
    rows = [["", *(head for name in networks for head in (name, f"Pearson at {name}'s rate"))]]
    for kind in next(iter(networks.values()))[section]:
        rates = [rate for one in networks.values() for rate in one[section][kind].values()]
        rows.append([kind, *map(_share, rates)])
    return rows


def _paper(paper: Figures, conversion: Figures) -> Iterator[Section]:
    rows = [["", "largest", "typical", "largest, as a share of its tolerance"]]
    rows += [[name, *(f"{e:.2g}" for e in own.values())] for name, own in paper["errors"].items()]
    yield "Errors of the paper's functionals:", rows

    moved, changed = conversion["largest_change_in_r"], conversion["paper_verdicts_changed"]
    text = f"Apart from that, converting to 16 bits moved r by {moved:.2g} at most, "
    yield f"{text}and changed {changed} of the paper's verdicts.", []

    rows = [["", "h = 0", "h = 1", "h = 2", "h = 3", "h ≥ 2"]]
    for who, lines in ("board", paper["spectrum"]), ("published", paper["published_spectrum"]):
        rows.append([who, *(f"{share:.4f}" for share in (*lines, sum(lines[2:])))])
    yield "Hamming spectrum of independent normal buffers:", rows


def _recommendation(best: Figures) -> str:
    return (
        f"Recommended alpha: {best['alpha']:g}. It gave {best['false_alarms']:.2%} false alarms "
        f"and {best['misses']:.1%} misses: an expected loss of {best['expected_loss']:.3g} a pair."
    )


def _outcome(figures: Figures) -> str:
    problems = ["the self-test failed"] * (not figures["self_test_passed"])
    problems += [f"{figures['faults']:,} real faults"] * bool(figures["faults"])
    if problems:
        replay = f" Resend them with --replay {figures['saved']}" if figures["saved"] else ""
        return f"FAILED: {' and '.join(problems)}.{replay}"
    if figures["stopped_early"]:
        return f"STOPPED EARLY, with no real fault so far: {figures['stopped_early']}"
    return "PASSED: no real fault."


def sections(figures: Figures) -> Iterator[Section]:
    networks = figures["networks"]
    link = "{buffers:,} buffers of {samples}, {resends:,} resent, {restarts} restarts.".format_map(
        figures
    )
    yield f"Board {figures['board']}: {figures['description']}. {link}", []
    yield from ((note, []) for note in figures["notes"])

    rows = [["network", "real faults", "verdicts that differ within tolerance of a threshold"]]
    rows += [[name, one["faults"], one["near_threshold"]] for name, one in networks.items()]
    yield "Board against the float reference:", rows
    if "paper" in networks:
        yield from _paper(networks["paper"], figures["conversion"])

    headings = {
        "false_alarms": f"False alarms, with 95% intervals (wide's alpha is {figures['alpha']:g}):",
        "misses": "Misses, with Pearson set to the same false alarms on normal data:",
        "data": "Real feature pairs flagged, and the false alarms on the same pairs shuffled:",
    }
    for section, heading in headings.items():
        if section in next(iter(networks.values())):
            yield heading, _rates(networks, section)
    if best := networks.get("wide", {}).get("recommendation"):
        yield _recommendation(best), []
    yield _outcome(figures), []
