// Corrections: shown at once, and saved as the table that the next run applies.
const edits = [];
let savedEdits = 0;
const SIDES = ["near", "far"];

// The same order and meaning as in the table, so that the next run arrives at what is shown here.
function applyEdit(rallies, { row: [time_s, side, change, value], rally: key, stroke: strokeKey }) {
  if (change === "add_rally") {
    rallies.push({ key, start_s: time_s, end_s: value, strokes: [] });
    return rallies.sort((a, b) => a.start_s - b.start_s);
  }
  const rally = rallies.find((r) => r.key === key), stroke = rally.strokes.find((s) => s.key === strokeKey);
  ({
    type: () => Object.assign(stroke, { type: value, confidence: 1 }),
    side: () => Object.assign(stroke, { side: value, player: playerAt(rally, value) }),
    time: () => (stroke.time_s = value),
    add_stroke: () => rally.strokes.push({ key: strokeKey, time_s, side, type: value, player: playerAt(rally, side) }),
    delete_stroke: () => rally.strokes.splice(rally.strokes.indexOf(stroke), 1),
    winner: () => Object.assign(rally, { winner_side: value, winner: playerAt(rally, value) }),
    end_reason: () => (rally.end_reason = value),
    score_a: () => (rally.score_a_before = value),
    score_b: () => (rally.score_b_before = value),
    delete_rally: () => rallies.splice(rallies.indexOf(rally), 1),
  })[change]();
  rally.strokes.sort((a, b) => (a.time_s ?? 0) - (b.time_s ?? 0));
}

function rebuild(key = state.rally?.key, strokeKey = state.stroke?.key) {
  const rallies = data.rallies.map((r) => ({ ...r, key: r.rally, strokes: r.strokes.map((s) => ({ ...s, key: s.stroke })) }));
  edits.forEach((edit) => applyEdit(rallies, edit));
  setRallies(rallies);
  state.rally = rallies.find((r) => r.key === key) ?? null;
  state.stroke = state.rally?.strokes.find((s) => s.key === strokeKey) ?? null;
  byId("save").hidden = !edits.length && !savedEdits;
  byId("save").textContent = `Save ${count(edits.length, "correction")}`;
  drawAll();
}

function edit(row, rally = state.rally.key, stroke = state.stroke?.key) {
  edits.push({ row, rally, stroke });
  rebuild(rally, stroke);
}

function numberField(label, value, limits, onchange) {
  const changed = (event) => event.target.value !== "" && event.target.reportValidity() && onchange?.(Number(event.target.value));
  return make("label", {}, label, make("input", { type: "number", "aria-label": label, value, onchange: changed, ...limits }));
}

const action = (text, onclick, disabled) => make("button", { type: "button", "data-key": text, onclick, disabled }, text);
const group = (title, ...fields) => make("fieldset", {}, make("legend", {}, title), make("div", { class: "fields" }, fields));
const valueOf = (field) => field.lastChild.value;
const rounded = (time_s) => Math.round(1000 * time_s) / 1000;
const TIME = { min: 0, max: data.duration_s, step: "any" };

function strokeForm(stroke) {
  const change = (what) => (value) => edit([state.stroke.time_s, state.stroke.side, what, value]);
  return group(`Stroke ${stroke.stroke}`,
    menu("Type", choices(data.types), stroke.type, change("type")),
    menu("Side", choices(SIDES), stroke.side, change("side")),
    numberField("Time in seconds", stroke.time_s, TIME, change("time")),
    action("Show the contact", () => show(state.rally, state.stroke, { go: false })),
    action("Move to the playhead", () => change("time")(rounded(playheadS())), video.hidden),
    action("Delete stroke", () => change("delete_stroke")(null)));
}

function rallyForm(rally) {
  const change = (what) => (value) => value !== "" && edit([rounded((rally.start_s + rally.end_s) / 2), null, what, value]);
  const ends = SIDES.map((side) => [side, playerAt(rally, side) ? `${playerAt(rally, side)} (${side})` : side]);
  const points = { min: 0, max: 29, step: 1 };
  return group(`Rally ${rally.rally ?? "added"}`,
    menu("Winner", [["", "unknown"], ...ends], rally.winner_side, change("winner")),
    menu("End", [["", "unknown"], ...choices(["winner", "out", "net"])], rally.end_reason, change("end_reason")),
    numberField(`Score of ${data.players[0]}`, rally.score_a_before, points, change("score_a")),
    numberField(`Score of ${data.players[1]}`, rally.score_b_before, points, change("score_b")),
    action("Delete rally", () => change("delete_rally")(null)));
}

function timeOf(field, otherwise) {
  return valueOf(field) === "" ? otherwise : Number(valueOf(field));
}

function refuse(field, why) {
  field.lastChild.setCustomValidity(why);
  field.lastChild.reportValidity();
  field.lastChild.setCustomValidity("");
}

function addStrokeForm(rally) {
  const type = menu("New stroke's type", choices(data.types)), side = menu("New stroke's side", choices(SIDES));
  const time = numberField("New stroke's time", null, { ...TIME, placeholder: "playhead" });
  return group("Add a stroke", type, side, time, action("Add stroke", () => {
    const time_s = timeOf(time, rounded(playheadS()));
    if (time_s < rally.start_s - 3 || time_s > rally.end_s + 3) refuse(time, "This time is not in the rally.");
    else edit([time_s, valueOf(side), "add_stroke", valueOf(type)], rally.key, "added" + edits.length);
  }));
}

function addRallyForm() {
  const start = numberField("New rally's start", null, { ...TIME, placeholder: "playhead" }), end = numberField("New rally's end", null, TIME);
  return group("Add a rally, in seconds", start, end, action("Add rally", () => {
    const start_s = timeOf(start, rounded(playheadS())), end_s = timeOf(end, 0);
    if (start_s < 0 || end_s <= start_s || start_s > data.duration_s) refuse(end, "The end must be after the start, in the video.");
    else if (state.rallies.some((r) => r.start_s < end_s && start_s < r.end_s)) refuse(start, "Another rally is there.");
    else edit([start_s, null, "add_rally", end_s], "added" + edits.length, null);
  }));
}

function drawEditor() {
  const { rally, stroke } = state, shown = `${rally?.key}.${stroke?.key}`;
  if (choosingIn("forms") && byId("forms").dataset.shown === shown) return (byId("forms").querySelector("[data-key=Undo]").disabled = false);
  byId("forms").dataset.shown = shown;
  keepingFocus(() => byId("forms").replaceChildren(make("div", {},
    stroke?.time_s != null ? strokeForm(stroke) : make("p", { class: "quiet" }, "Choose a stroke in the rally table to change it."),
    rally && [rallyForm(rally), addStrokeForm(rally)],
    addRallyForm(),
    make("p", { class: "controls" }, action("Undo", () => (edits.pop(), rebuild()), !edits.length)),
    make("p", { class: "quiet" }, "Save corrections.csv into this report's folder, in place of any that is there, and analyse again. Scores and rankings then follow."))));
}

byId("save").onclick = () => {
  const cell = (value) => (typeof value === "string" ? `"${value.replace(/^[=+\-@'\s]/, "'$&").replaceAll('"', '""')}"` : value ?? "");
  const rows = [...data.corrections, ...edits.map((own) => own.row)].map((row) => [data.video, ...row].map(cell).join(","));
  const table = new Blob(["\ufeffvideo,time_s,side,change,value\r\n", ...rows.map((row) => row + "\r\n")], { type: "text/csv" });
  make("a", { href: URL.createObjectURL(table), download: "corrections.csv" }).click();
  savedEdits = JSON.stringify(edits);
};
window.onbeforeunload = (event) => {
  if (edits.length && savedEdits !== JSON.stringify(edits)) event.preventDefault();
};
