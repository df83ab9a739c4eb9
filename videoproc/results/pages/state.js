// The rallies, the filter over their strokes, and the making of elements. Text is never markup.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const state = { rallies: [], filter: {}, rally: null, stroke: null };

function make(tag, attributes, ...children) {
  const drawn = ["svg", "circle", "rect", "path", "text", "title"].includes(tag);
  const node = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(2).filter((child) => child != null && child !== false));
  return node;
}

function menu(label, options, value, onchange) {
  const items = options.map(([key, text]) => make("option", { value: key, selected: key === String(value ?? "") }, text));
  const changed = onchange && ((event) => onchange(event.target.value));
  return make("label", {}, label, make("select", { "aria-label": label, onchange: changed }, items));
}

const words = (name) => (name ?? "?").replaceAll("_", " ");
const choices = (names) => names.map((name) => [String(name), words(String(name))]);
const count = (n, one, many = one + "s") => `${n} ${n === 1 ? one : many}`;
const clock = (s) => new Date(1000 * s).toISOString().slice(s < 3600 ? 14 : 11, 19);
const colour = (player) => (data.players.includes(player) ? "p" + data.players.indexOf(player) : "");
const nameTag = (player, tag = "span") => make(tag, { class: "name " + colour(player) }, player);
const scoreOf = (r) => (r.score_a_before == null || r.score_b_before == null ? null : `${r.score_a_before}–${r.score_b_before}`);
const otherPlayer = (player) => data.players[1 - data.players.indexOf(player)];
const playerAt = (rally, side) => (side === "near" ? rally.near_player : otherPlayer(rally.near_player));

function setRallies(rallies) {
  state.rallies = rallies;
  for (const rally of rallies) {
    rally.strokes.forEach((stroke, place) => {
      const before = rally.strokes[place - 1];
      Object.assign(stroke, { of: rally, stroke: place + 1, after: before?.side === stroke.side ? null : before?.type });
    });
  }
}

const TESTS = {
  player: (s, value) => s.player === value,
  type: (s, value) => s.type === value,
  after: (s, value) => s.after === value,
  outcome: (s, value) => s.outcome === value || (value === "error" && ["out", "net"].includes(s.outcome)),
  game: (s, value) => String(s.of.game) === value,
  winner: (s, value) => s.of.winner === value,
  kind: (s, value) => s.of[value] != null,
};
const passes = (stroke, filter) => Object.entries(filter).every(([name, value]) => !value || TESTS[name](stroke, value));
const strokesOf = (filter) => state.rallies.flatMap((r) => r.strokes).filter((s) => passes(s, filter));
const ofRallies = ({ game, winner, kind }) => ({ game, winner, kind });
const picksStrokes = ({ player, type, after, outcome }) => Boolean(player || type || after || outcome);
const shownRallies = () => state.rallies.filter((r) =>
  picksStrokes(state.filter) ? r.strokes.some((s) => passes(s, state.filter)) : passes({ of: r }, state.filter));
