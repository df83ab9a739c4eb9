// The summaries. Every figure is a button that filters to its strokes and plays them.
function figure(key, filter, text, attributes = {}) {
  const onclick = () => {
    setFilter({ ...ofRallies(state.filter), ...filter });
    playSelection();
  };
  return make("button", { class: "figure", "data-key": key + JSON.stringify(filter), onclick, ...attributes }, text);
}

const within = (filter) => strokesOf({ ...ofRallies(state.filter), ...filter });

function byType(filter) {
  const rows = data.types.map((type) => [type, within({ ...filter, type })]);
  return rows.filter(([, own]) => own.length).sort((a, b) => b[1].length - a[1].length);
}

function typeTable(key, filter, headings, cells) {
  const rows = byType(filter), total = rows.reduce((sum, [, own]) => sum + own.length, 0);
  const body = rows.map(([type, own]) => {
    const share = `${own.length} (${Math.round((100 * own.length) / total)}%)`;
    const bar = { class: "figure bar", style: `--share: ${own.length / rows[0][1].length}`, "aria-label": `${words(type)}: ${share}` };
    return make("tr", {}, make("th", { scope: "row" }, words(type)), make("td", {}, figure(key, { ...filter, type }, share, bar)),
      cells(type, own).map((cell) => make("td", { class: "number" }, cell)));
  });
  const head = make("tr", {}, make("th", {}, "Stroke"), make("th", {}, "Played"), headings.map((text) => make("th", { class: "number" }, text)));
  return rows.length ? make("table", {}, make("thead", {}, head), make("tbody", {}, body)) : make("p", { class: "quiet" }, "None");
}

function wonOf(strokes) {
  const decided = strokes.filter((s) => s.of.winner);
  return `${decided.filter((s) => s.of.winner === s.player).length} of ${decided.length}`;
}

function drawReturns() {
  const serves = data.types.filter((type) => type.endsWith("serve"));
  byId("returns").replaceChildren(...data.players.map((player) => make("div", { class: colour(player) },
    nameTag(player, "h3"),
    make("p", { class: "quiet" }, "Serves: ", serves.map((type) =>
      figure("serves", { player, type }, `${within({ player, type }).length} ${words(type).replace(" serve", "")}`))),
    serves.filter((after) => within({ player, after }).length).map((after) => [
      figure("returns", { player, after }, `▶ Returning a ${words(after)}`, { class: "figure heading" }),
      typeTable("returns", { player, after }, ["Won"], (_, own) => [wonOf(own)]),
    ]))));
}

function drawMix() {
  byId("mix").replaceChildren(...data.players.map((player) => make("div", { class: colour(player) },
    nameTag(player, "h3"),
    typeTable("mix", { player }, ["Winners", "Errors"], (type) => ["winner", "error"].map((outcome) => {
      const n = within({ player, type, outcome }).length;
      return n ? figure("mix", { player, type, outcome }, n, { "aria-label": `${words(type)}: ${count(n, outcome)}` }) : "";
    })))));
}

function courtMap(strokes) {
  const across = [-6.7, -5.94, -1.98, 1.98, 5.94, 6.7].map((y) => `M-3.05 ${y}H3.05`);
  const along = [-3.05, -2.59, 2.59, 3.05].map((x) => `M${x} -6.7V6.7`);
  const marks = strokes.flatMap((s) => [["hitter", "hollow"], ["landing", s.outcome]].map(([place, kind]) => {
    const turn = s.side === "near" ? 1 : -1, x = s[place + "_x_m"], y = s[place + "_y_m"];
    return x != null && make("circle",
      { cx: turn * x, cy: -turn * y, r: strokes.length > 150 ? 0.1 : 0.16, class: `mark ${kind}`, onclick: () => show(s.of, s) },
      make("title", {}, `Rally ${s.rally}: ${words(s.type)}, ${s.outcome ?? ""}`));
  }));
  return make("svg", { viewBox: "-4 -7.8 8 15.6", role: "img", "aria-label": `Court map of ${count(strokes.length, "stroke")}` },
    make("rect", { x: -3.05, y: -6.7, width: 6.1, height: 13.4, class: "floor" }),
    make("path", { d: [...across, ...along, "M0 1.98V6.7M0 -1.98V-6.7"].join(""), class: "lines" }),
    make("path", { d: "M-3.4 0H3.4", class: "lines", style: "stroke-width: .09" }), marks);
}

function drawCourts() {
  const strokes = strokesOf(state.filter);
  byId("courts").replaceChildren(
    ...data.players.map((player) => make("div", { class: colour(player) }, nameTag(player, "h3"), courtMap(strokes.filter((s) => s.player === player)))),
    make("p", { class: "quiet", style: "grid-column: 1 / -1" }, "Rings: where the hitter stood. Dots: where the shuttle went; green for a winner, red for an error."));
}

// A column for each rally, up for the first player and down for the second.
function columns(label, heights, note) {
  const rallies = state.rallies, width = Math.min(24, 600 / rallies.length);
  const most = Math.max(3, ...rallies.flatMap((r) => heights(r).map((h) => h ?? 0)));
  const parts = rallies.flatMap((rally, place) => [
    ...heights(rally).map((height, who) => {
      const size = Math.max(1.5, (60 * height) / most);
      return height != null && make("rect",
        { x: 34 + place * width, y: who ? 80 : 80 - size, width: 0.8 * width, height: size, class: `mark p${who}`, onclick: () => show(rally, null) },
        make("title", {}, `Rally ${rally.rally}: ${note(rally)}`));
    }),
    rally.game && rally.game !== rallies.slice(0, place).findLast((r) => r.game)?.game && [
      make("path", { d: `M${33 + place * width} 0V145`, class: "axis" }), make("text", { x: 37 + place * width, y: 11 }, `Game ${rally.game}`)],
  ]);
  return make("svg", { viewBox: "0 0 640 148", role: "img", "aria-label": label }, make("path", { d: "M30 80H640", class: "axis" }),
    [[24, most], [84, 0], [143, most]].map(([y, n]) => make("text", { x: 26, y, "text-anchor": "end" }, Math.round(n))), parts);
}

function drawFlow() {
  const lead = (r) => r.score_a_before - r.score_b_before;
  const heights = (r) => (!scoreOf(r) ? [] : [lead(r) >= 0 ? lead(r) : null, lead(r) <= 0 ? -lead(r) : null]);
  byId("flow").replaceChildren(...(state.rallies.some(scoreOf) ? [
    make("p", { class: "quiet" }, "The lead before each rally: ", nameTag(data.players[0]), " above, ", nameTag(data.players[1]), " below."),
    columns("The lead before each rally", heights, scoreOf),
  ] : [make("p", { class: "quiet" }, "No score is known. Correct one rally's score, and the next run counts on from it.")]));
}

function drawDistance() {
  const runs = (r) => data.players.map((p) => (data.players.includes(r.near_player) ? (p === r.near_player ? r.near_run_m : r.far_run_m) : null));
  const totals = data.players.map((player, who) => {
    const known = state.rallies.map((r) => runs(r)[who]).filter((m) => m != null);
    return [nameTag(player), ` ${Math.round(known.reduce((a, b) => a + b, 0))} m in ${count(known.length, "rally", "rallies")}. `];
  });
  byId("distance").replaceChildren(make("p", {}, totals), columns("Metres run in each rally", runs, (r) => runs(r).map((m) => `${m ?? "?"} m`).join(" and ")));
}
