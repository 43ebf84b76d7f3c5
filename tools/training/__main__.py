"""Train the wide network for every size, and write its file and its report."""

import argparse
from pathlib import Path

from indep16.model import network_file
from tools.training import report
from tools.training.pipeline import seal, train
from tools.training.sizes import GROUPS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=16)
    parser.add_argument("--effort", type=float, default=1, help="below 1 for a quick, weak network")
    parser.add_argument("--network", type=Path, default=network_file.SHIPPED)
    parser.add_argument("--report", type=Path, default=Path("docs/training.md"))
    parser.add_argument("--seal", action="store_true", help="only renew the self-test's answers")
    options = parser.parse_args()
    if options.seal:
        seal(network_file.load(options.network), options.network)
        return
    findings = train(GROUPS, options.seed, options.effort, options.network)
    options.report.write_text(report.text(findings, options.seed), encoding="utf-8")


if __name__ == "__main__":
    main()
