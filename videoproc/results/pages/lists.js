// The filters, the rally table and the review list; and the start.
function keepingFocus(redraw) {
  const keyOf = (node) => node.dataset?.key ?? node.getAttribute("aria-label");
  const active = document.activeElement, key = keyOf(active);
  redraw();
  if (key && !active.isConnected) {
    [...document.querySelectorAll("button, select, input")].find((node) => keyOf(node) === key)?.focus({ preventScroll: true });
  }
}

function setFilter(filter) {
  state.filter = filter;
  drawAll();
}

// A menu that is made anew forgets the letters that are being typed into it.
const choosingIn = (id) => document.activeElement.matches(`#${id} select`);

function drawFilters() {
  if (choosingIn("filters")) return;
  const players = data.players.map((player) => [player, player]);
  const menus = {
    player: ["Hitter", players],
    type: ["Stroke", choices(data.types)],
    after: ["In reply to", choices(data.types)],
    outcome: ["Outcome", choices(["winner", "error", "out", "net", "returned"])],
    game: ["Game", choices([...new Set(state.rallies.map((r) => r.game).filter(Boolean))])],
    winner: ["Rally won by", players],
    kind: ["Rallies", [["highlight_rank", "highlights"], ["pressure", "under pressure"], ["review", "to review"]]],
  };
  byId("filters").replaceChildren(
    ...Object.entries(menus).map(([name, [label, options]]) =>
      menu(label, [["", "any"], ...options], state.filter[name], (value) => setFilter({ ...state.filter, [name]: value }))),
    action("Clear", () => setFilter({})));
}

function chip(stroke) {
  const kinds = [colour(stroke.player), !passes(stroke, state.filter) && "other", stroke.confidence < 0.6 && "unsure"];
  return make("button", {
    class: ["chip", ...kinds.filter(Boolean)].join(" "),
    title: `${stroke.player ?? stroke.side}, ${stroke.time_s == null ? "not seen" : clock(stroke.time_s)}`,
    tabindex: stroke.stroke > 1 && -1,
    "data-key": `${stroke.of.key}.${stroke.key}`,
    onclick: () => show(stroke.of, stroke),
    // One Tab stop a rally; the arrow keys go along its strokes.
    onkeydown: ({ key, target }) => ({ ArrowLeft: target.previousSibling, ArrowRight: target.nextSibling })[key]?.focus(),
  }, words(stroke.type));
}

function rallyRow(rally) {
  const note = (text) => text && make("p", { class: "quiet" }, text);
  const picture = rally.keyframe && make("img", { src: rally.keyframe, alt: "", loading: "lazy" });
  return make("tr", {},
    make("td", {}, make("button", { class: "thumbnail", "data-key": `${rally.key}.`, onclick: () => show(rally, null) },
      picture, `Rally ${rally.rally ?? "added"} · ${clock(rally.start_s)}`)),
    make("td", {}, make("strong", {}, scoreOf(rally) ?? "–"), note(rally.game && `Game ${rally.game}`), note(rally.pressure)),
    make("td", {}, rally.strokes.map(chip)),
    make("td", {}, rally.winner ? nameTag(rally.winner) : rally.winner_side,
      note({ winner: "by a winner", out: "shuttle out", net: "shuttle in the net" }[rally.end_reason]),
      note(rally.highlight_rank && `★ ${rally.highlight_rank}: ${rally.highlight_reason ?? ""}`)));
}

function drawReview() {
  const items = state.rallies.filter((r) => r.review).map((rally) => make("li", {},
    make("button", { class: "chip", "data-key": "review" + rally.key, onclick: () => show(rally, null) }, `Rally ${rally.rally}`), rally.review));
  byId("review").replaceChildren(...(items.length ? items : [make("li", { class: "quiet" }, "Nothing is flagged.")]));
}

function markCurrent() {
  const key = `${state.rally?.key}.${state.stroke?.key ?? ""}`;
  for (const node of byId("rallies").querySelectorAll("button")) node.ariaCurrent = node.dataset.key === key ? "true" : null;
}

function drawAll() {
  keepingFocus(() => {
    const moments = selection().length;
    byId("totals").textContent = `${count(state.rallies.length, "rally", "rallies")} · ${count(strokesOf({}).length, "stroke")}`;
    byId("play-all").textContent = "Play " + (picksStrokes(state.filter) ? count(moments, "stroke") : count(moments, "rally", "rallies"));
    byId("rallies").replaceChildren(...shownRallies().map(rallyRow));
    [drawFilters, drawReturns, drawCourts, drawMix, drawFlow, drawDistance, drawReview, describe].forEach((draw) => draw());
  });
}

rebuild();
if (state.rallies.length) show(state.rallies.find((r) => r.highlight_rank === 1) ?? state.rallies[0], null, { go: false });
