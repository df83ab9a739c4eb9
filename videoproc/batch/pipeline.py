"""One video's way from its file to what it shows, as tasks on the cluster."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from videoproc.batch.cache import Entry, VideoCache, key_of
from videoproc.batch.cluster import Tasks
from videoproc.batch.looking import survey_part, view_frames
from videoproc.batch.reading import read_video
from videoproc.batch.windows import Tracked, plan_windows
from videoproc.errors import VideoError
from videoproc.media.index import index_video
from videoproc.models.store import Models
from videoproc.records.play import Findings, Passage
from videoproc.records.results import Shot
from videoproc.records.tracks import FrameChanges, Sample
from videoproc.records.video import VideoIndex
from videoproc.results.files import digest, stamp
from videoproc.scenes.damage import video_row
from videoproc.scenes.shots import list_shots, watch_chunk
from videoproc.scenes.survey import plan_survey
from videoproc.tracking.plan import plan_tracking

MIN_FRAME_RATE_HZ = 15
_KEYFRAMES_A_TASK = 2


def _content(path: Path) -> str:
    return digest(path) if path.is_file() else ""


@dataclass(frozen=True, slots=True)
class VideoRun:
    """The work on one video. Shares are of all that work, for the progress bar."""

    tasks: Tasks
    name: str
    path: Path
    cache: VideoCache
    models: Models

    def pictures(self, content: str) -> Path:
        """Return the folder of the survey's results, and of the pictures for keyframes."""
        return self.cache.stage("survey", content, self.models.key("view"))

    def _indexed(self, share: float) -> Sequence[Any]:
        """Return the video's index, and the digest of its content."""
        folder = self.cache.stage("index", self.path, stamp(self.path))
        calls = [(index_video, self.path), (_content, self.path)]
        return Entry(folder / "all.zip").recall(self.tasks.run, calls, share)

    def _survey(self, index: VideoIndex, content: str, share: float) -> list[Sample]:
        folder = self.pictures(content)
        calls = [
            (Entry(folder / f"{n}.zip").recall, survey_part, *part, self.models, folder)
            for n, part in enumerate(plan_survey(index))
        ]
        if not (samples := [sample for own in self.tasks.run(calls, share) for sample in own]):
            raise VideoError("none of its pictures can be decoded")
        return samples

    def _chunks(
        self, index: VideoIndex, content: str, samples: list[Sample], live: Collection[int]
    ) -> list[Tracked]:
        folder = self.cache.stage(
            "track", content, self.models.key("view", "pose", "shuttle", "board")
        )
        return [
            Tracked(
                task,
                Entry(folder / f"{task.chunk.first_frame}+{len(task.chunk.pts)}.zip"),
                self.models,
            )
            for task in plan_tracking(index, samples, live)
        ]

    def tracked(self, findings: Findings) -> list[Tracked]:
        """Return the chunks from which findings were made."""
        index, content = findings.index, findings.content
        return self._chunks(index, content, self._survey(index, content, 0), findings.live)

    def _passages(
        self, tracked: list[Tracked], read: dict[object, list[Passage]], share: float
    ) -> list[Passage]:
        """Return the chunks' passages, adding those of each new window to `read`."""
        windows = plan_windows(tracked)
        new = [window for window in windows if window.key not in read]
        # A window that is one chunk is tracked and read in one task. Others wait for their chunks.
        lone = [w for w in new if len(w.tracked) == 1 and w.start_s == -w.end_s]
        later = [w for w in new if len(w.tracked) > 1 or w.start_s != -w.end_s]
        chunks = {own.entry: own for window in later for own in window.tracked}.values()
        jobs = [
            *((w.tracked[0], w.read, w.key) for w in lone),
            *((own, own.track, None) for own in chunks),
        ]
        # The longest first, so that no worker is left alone with one at the end.
        jobs.sort(key=lambda job: -len(job[0].task.chunk.pts))
        found = self.tasks.run([(call,) for _, call, _ in jobs], 0.97 * share)
        found += self.tasks.run([(window.read,) for window in later], 0.03 * share)
        read |= zip([key for *_, key in jobs] + [w.key for w in later], found, strict=True)
        return [passage for window in windows for passage in read[window.key]]

    def _with_views(
        self, shots: Sequence[Shot], index: VideoIndex, content: str, share: float
    ) -> tuple[Shot, ...]:
        """Look at the keyframes that the survey did not."""
        batches = index.batches([s.keyframe_frame for s in shots if not s.view], _KEYFRAMES_A_TASK)
        folder = self.pictures(content)
        calls = [
            (Entry(folder / f"{key_of(own[1])}.zip").recall, view_frames, *own, self.models, folder)
            for own in batches
        ]
        views = {frame: view for own in self.tasks.run(calls, share) for frame, view in own}
        return tuple(replace(s, view=s.view or views.get(s.keyframe_frame)) for s in shots)

    def _look(self, share: float) -> Findings:
        index, content = self._indexed(0.02 * share)
        if index.rate_hz < MIN_FRAME_RATE_HZ - 0.5:
            need = f"{MIN_FRAME_RATE_HZ} frames a second are needed to follow a shuttle"
            raise VideoError(f"its frame rate is {index.rate_hz:.3g}; {need}")
        samples = self._survey(index, content, 0.15 * share)
        live: tuple[int, ...] = ()
        read: dict[object, list[Passage]] = {}
        while True:
            tracked = self._chunks(index, content, samples, live)
            passages = self._passages(tracked, read, 0 if live else 0.8 * share)
            call = (read_video, self.name, index, samples, tracked, passages, self.models)
            ((video, shots, rallies, unproven),) = self.tasks.run([call], 0.01 * share)
            if not unproven:
                break
            live += unproven
        shots = self._with_views(shots, index, content, 0.02 * share)
        courts = tuple((sample.frame, sample.court) for sample in samples if sample.court)
        return Findings(video, index, content, shots, tuple(rallies), courts, live)

    def findings(self, share: float) -> Findings:
        """Return what the video shows, from the cache if the file has not been touched."""
        folder = self.cache.stage("findings", self.path, stamp(self.path), self.models.key())
        return Entry(folder / "all.zip").recall(self._look, share)

    def exact_shots(self) -> Findings:
        """Decode the whole video, for its shots alone."""
        index, content = self._indexed(0.01)
        calls = [(watch_chunk, chunk) for chunk in index.split(0, index.frame_count)]
        changes = FrameChanges.join(self.tasks.run(calls, 0.85))
        shots = list_shots(self.name, index, changes, [], changes.frame[:0])
        unread = set(range(index.frame_count)).difference(changes.frame[~changes.damaged].tolist())
        video = video_row(self.name, index, unread)
        return Findings(
            video, index, content, self._with_views(shots, index, content, 0.14), (), ()
        )
