"""One video's way from its file to what it shows, as tasks on the cluster."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from videoproc.batch import tasks
from videoproc.batch.cache import Entry, VideoCache
from videoproc.batch.cluster import Tasks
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
from videoproc.tracking.chunk import plan_tracking

MIN_FRAME_RATE_HZ = 15
_KEYFRAMES_A_TASK = 12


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
        """Return the folder of the survey's results, and of every picture that may be a keyframe."""
        return self.cache.stage("survey", content, self.models.key("view"))

    def _survey(self, index: VideoIndex, content: str, share: float) -> list[Sample]:
        folder = self.pictures(content)
        calls = [
            (Entry(folder / f"{n}.zip").recall, tasks.survey_part, *part, self.models, folder)
            for n, part in enumerate(plan_survey(index))
        ]
        if not (samples := [sample for own in self.tasks.run(calls, share) for sample in own]):
            raise VideoError("none of its pictures can be decoded")
        return samples

    def _chunks(self, index: VideoIndex, content: str, samples: list[Sample]) -> list[Tracked]:
        folder = self.cache.stage(
            "track", content, self.models.key("view", "pose", "shuttle", "board")
        )
        planned = enumerate(plan_tracking(index, samples))
        return [Tracked(task, Entry(folder / f"{n}.zip"), self.models) for n, task in planned]

    def tracked(self, findings: Findings) -> list[Tracked]:
        """Return the chunks from which findings were made."""
        index, content = findings.index, findings.content
        return self._chunks(index, content, self._survey(index, content, 0))

    def _passages(self, tracked: list[Tracked], share: float) -> list[Passage]:
        windows = plan_windows(tracked)
        # A window of one chunk is tracked and read in one task. The others wait for their chunks.
        lone = {
            id(w.tracked[0]): w for w in windows if len(w.tracked) == 1 and w.start_s == -w.end_s
        }
        # The longest first, so that no worker is left alone with one at the end.
        longest = sorted(tracked, key=lambda own: -len(own.task.chunk.pts))
        calls = [(lone[id(own)].read if id(own) in lone else own.track,) for own in longest]
        found = self.tasks.run(calls, 0.97 * share)
        found += self.tasks.run(
            [(w.read,) for w in windows if lone.get(id(w.tracked[0])) is not w], 0.03 * share
        )
        return sorted(
            (p for own in found for p in own or ()), key=lambda passage: passage.time_s[0]
        )

    def _with_views(
        self, shots: Sequence[Shot], index: VideoIndex, content: str, share: float
    ) -> tuple[Shot, ...]:
        """Look at the keyframes that the survey did not."""
        batches = index.batches([s.keyframe_frame for s in shots if not s.view], _KEYFRAMES_A_TASK)
        calls = [
            (tasks.view_frames, *batch, self.models, self.pictures(content)) for batch in batches
        ]
        views = {frame: view for own in self.tasks.run(calls, share) for frame, view in own.items()}
        return tuple(replace(s, view=s.view or views.get(s.keyframe_frame)) for s in shots)

    def _look(self, share: float) -> Findings:
        index, content = self.tasks.run(
            [(index_video, self.path), (_content, self.path)], 0.02 * share
        )
        if index.rate_hz < MIN_FRAME_RATE_HZ - 0.5:
            need = f"{MIN_FRAME_RATE_HZ} frames a second are needed to follow a shuttle"
            raise VideoError(f"its frame rate is {index.rate_hz:.3g}; {need}")
        samples = self._survey(index, content, 0.15 * share)
        tracked = self._chunks(index, content, samples)
        passages = self._passages(tracked, 0.8 * share)
        call = (tasks.read_video, self.name, index, samples, tracked, passages, self.models)
        ((video, shots, rallies),) = self.tasks.run([call], 0.01 * share)
        shots = self._with_views(shots, index, content, 0.02 * share)
        courts = tuple((sample.frame, sample.court) for sample in samples if sample.court)
        return Findings(video, index, content, shots, tuple(rallies), courts)

    def findings(self, share: float) -> Findings:
        """Return what the video shows, from the cache if the file has not been touched."""
        folder = self.cache.stage("findings", self.path, stamp(self.path), self.models.key())
        return Entry(folder / "all.zip").recall(self._look, share)

    def exact_shots(self) -> Findings:
        """Decode the whole video, for its shots alone."""
        index, content = self.tasks.run([(index_video, self.path), (_content, self.path)], 0.01)
        calls = [(watch_chunk, chunk) for chunk in index.split(0, index.frame_count)]
        changes = FrameChanges.join(self.tasks.run(calls, 0.85))
        shots = list_shots(self.name, index, changes, [], changes.frame[:0])
        unread = set(range(index.frame_count)).difference(changes.frame[~changes.damaged].tolist())
        video = video_row(self.name, index, unread)
        return Findings(
            video, index, content, self._with_views(shots, index, content, 0.14), (), ()
        )
