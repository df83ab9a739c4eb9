// Showing a moment: from a clip, else from the source, else as a keyframe.
const video = byId("video");
const BEFORE_S = 1.5, AFTER_S = 1.5;
const unplayable = new Set();
const playing = { url: null, zero_s: 0, from_s: 0, until_s: Infinity, onward: false, go: false };

function footage(rally, stroke) {
  return [
    [rally.clip, rally.clip_start_s],
    [stroke?.clip, Math.max(0, stroke?.time_s - BEFORE_S)],
    [data.source, -data.source_start_s],
  ].find(([url]) => url && !unplayable.has(url));
}

function selection() {
  if (!picksStrokes(state.filter)) return shownRallies().map((rally) => [rally, null]);
  return strokesOf(state.filter).filter((s) => s.time_s != null).map((s) => [s.of, s]);
}

function playheadS() {
  return video.hidden ? state.stroke?.time_s ?? state.rally?.start_s ?? 0 : playing.zero_s + video.currentTime;
}

function seek() {
  video.currentTime = Math.max(0, playing.from_s - playing.zero_s);
  if (playing.go) video.play().catch(() => {});
  else video.pause();
}

function show(rally, stroke, { onward = false, go = true } = {}) {
  Object.assign(state, { rally, stroke });
  const timed = stroke?.time_s != null;
  const [url, zero_s] = footage(rally, stroke) ?? [];
  const from_s = timed ? stroke.time_s - (go ? BEFORE_S : -data.frame_s / 2) : rally.start_s;
  const until_s = timed && onward ? stroke.time_s + AFTER_S : rally.end_s + 1;
  const loaded = url === playing.url && video.readyState > 0;
  Object.assign(playing, { url, zero_s, from_s, until_s, onward, go });
  video.hidden = !url;
  byId("still").hidden = Boolean(url) || !rally.keyframe;
  if (rally.keyframe) video.poster = byId("still").src = rally.keyframe;
  if (!url) video.pause();
  else if (loaded) seek();
  else video.src = url;
  describe();
}

function describe() {
  const { rally, stroke } = state;
  const facts = !rally ? ["No rally"] : [
    `Rally ${rally.rally ?? "added"}`,
    scoreOf(rally),
    stroke && `${stroke.player ?? stroke.side}: ${words(stroke.type)}`,
    stroke?.speed_kmh && `about ${stroke.speed_kmh} km/h`,
    clock(stroke?.time_s ?? rally.start_s),
    video.hidden && "no video here: analyse with --clips all to play every rally",
  ];
  byId("caption").textContent = facts.filter(Boolean).join(" · ");
  markCurrent();
  drawEditor();
}

function step(way, onward = playing.onward) {
  const time = ([rally, stroke]) => (picksStrokes(state.filter) && stroke?.time_s) || rally?.start_s || 0;
  const now = time([state.rally, state.stroke]), moments = selection();
  const found = way > 0 ? moments.find((m) => time(m) > now) : moments.findLast((m) => time(m) < now);
  if (found) show(...found, { onward });
  return found;
}

function playSelection() {
  const [first] = selection();
  if (first) show(...first, { onward: true });
}

function finish() {
  playing.until_s = Infinity;
  if (!(playing.onward && step(1))) video.pause();
}

// Or the form would move on to the next stroke while this one is being corrected.
byId("editor").addEventListener("focusin", () => (playing.onward = false));
video.onloadedmetadata = () => (video.videoWidth ? seek() : video.onerror());
video.ontimeupdate = () => !video.seeking && !video.paused && playheadS() >= playing.until_s && finish();
video.onended = () => playing.until_s < Infinity && finish();
video.onerror = () => {
  unplayable.add(playing.url);
  if (state.rally) show(state.rally, state.stroke, playing);
};
byId("play-all").onclick = playSelection;
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
document.onkeydown = (event) => {
  const way = { n: 1, p: -1 }[event.key.toLowerCase()];
  if (way && !event.ctrlKey && !event.metaKey && !event.altKey && !event.target.matches("input, select")) step(way);
};
