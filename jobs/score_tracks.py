"""Score the hit and stroke networks on given tracks, which are cleaner than our trackers'."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from videoproc.models.store import SHIPPED, Models
from videoproc.play.strokes import Reading
from videoproc.records.tracks import PLAY_RATE_HZ
from videoproc.training.scoring import Counts, Share, match_hits
from videoproc.training.track_data import given_hits, load_rallies


def main(
    data: Path,
    models: Path = SHIPPED,
    matches: Annotated[
        str, typer.Option(help="Held-out training matches, instead of the test.")
    ] = "",
) -> None:
    rallies = load_rallies(data, "train" if matches else "test")
    folder, hit_counts = Models(models), Counts()
    shares: dict[str, Share] = defaultdict(Share)
    for rally in (r for r in rallies if not matches or r.group in matches.split(",")):
        reading, hits = Reading(rally.tracks, folder), given_hits(rally)
        if rally.complete:
            times_s = ([hit.step / PLAY_RATE_HZ for hit in own] for own in (reading.hits, hits))
            hit_counts += Counts(len(match_hits(*times_s)), len(reading.hits), len(hits))
        fused, _, alone3d, alone2d = reading.stroke_logits(hits)
        contacts = reading.contacts(hits)
        for name, scores in {
            "2D-CNN": alone2d,
            "3D-CNN": alone3d,
            "fused with position and timing": fused,
            "hit network's type head": reading.type_logits[[hit.step for hit in hits]],
            "both, in sequence, as shipped": np.array(
                [contact.type_beliefs for contact in contacts]
            ),
        }.items():
            shares[name] += Share.of(
                rally.labels["types"][np.arange(len(hits)), scores.argmax(axis=1)]
            )
    print(f"hit F1: {hit_counts}")
    for name, share in shares.items():
        print(f"type, hits given, {name}: {share}")


if __name__ == "__main__":
    typer.run(main)
