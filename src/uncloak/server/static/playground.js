import { byId, element } from "./element.js";
import { directionOf, nameOf } from "./languages.js";

const PAUSE_MS = 350;
const SLOW_MS = 300; // a quicker reply replaces the last one without a flicker
const PATIENCE_SECONDS = 30;
const MOST_EDITS_LISTED = 30;
const [comment, key, community] = ["comment", "key", "community"].map(byId);
const [status, result, back] = ["status", "result", "back"].map(byId);
const examples = [...byId("examples").querySelectorAll("button")];
let timers = [];
let pending;
let draft = "";
let info; // what the OpenAPI document says of the server

async function call(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server did not answer.");
  });
  const reply = await response.json().catch(() => null);
  if (response.status === 401) byId("key-field").hidden = false;
  if (response.ok && reply) return reply;
  // A proxy in front of the server has errors of its own, in any form.
  throw new Error(reply?.error?.message ?? `The server gave no scores (HTTP ${response.status}). Try again shortly.`);
}

function request(fields, signal) {
  const headers = { "Content-Type": "application/json" };
  if (key.value) headers.Authorization = `Bearer ${key.value.replace(/[^ -~]/g, "")}`;
  return call("v1/score", { method: "POST", headers, body: JSON.stringify(fields), signal });
}

function cancel() {
  timers.forEach(clearTimeout);
  pending?.abort();
}

async function score() {
  cancel();
  const { signal } = (pending = new AbortController());
  const text = comment.value;
  if (!text.trim()) {
    comment.dir = "auto";
    return finish(false, "");
  }
  result.ariaBusy = "true";
  timers = [
    setTimeout(showWorking, SLOW_MS),
    setTimeout(finish, PATIENCE_SECONDS * 1000, false, `The server did not answer within ${PATIENCE_SECONDS} seconds.`),
  ];
  try {
    const asked = [{ text, reasons: true }, { text, shield: false }];
    const common = { attributes: "all", community: community.value.trim() };
    const [shielded, bare] = await Promise.all(asked.map((fields) => request({ ...fields, ...common }, signal)));
    info ??= (await call("openapi.json", { signal })).info;
    if (signal.aborted) return;
    byId("community-field").hidden = !info["x-communities"];
    showDecision(shielded);
    showTexts(text, shielded);
    showScores(shielded, bare);
    finish(true, summary(shielded, bare));
  } catch (error) {
    if (!signal.aborted) finish(false, error.message);
  }
}

function showWorking() {
  result.hidden = true;
  Object.assign(status, { textContent: "Scoring…", className: "working" });
}

function finish(scored, message) {
  cancel();
  Object.assign(result, { hidden: !scored, ariaBusy: "false" });
  Object.assign(status, { textContent: message, className: scored ? "" : "error" });
}

// The text with `show(edit)` in place of each edit. Offsets count code points, and a string's indexes do not.
function marked(text, edits, show) {
  const points = Array.from(text);
  let done = 0;
  const pieces = edits.flatMap((edit) => {
    const before = points.slice(done, edit.start).join("");
    done = edit.end;
    return [before, show(edit)];
  });
  return [...pieces, points.slice(done).join("")];
}

const spelledOut = (text) =>
  text.replace(/[\p{Cc}\p{Cf}]/gu, (hidden) => `‹U+${hidden.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}›`);

function showTexts(text, { restoration, scored_text, reasons, language }) {
  const { edits } = restoration;
  const disguise = (edit) => element("mark", { className: "disguise", title: edit.kinds.join(", ") }, edit.original);
  const meaning = (edit) => element("mark", { className: "meaning" }, edit.replacement);
  byId("written").replaceChildren(...marked(text, edits, disguise));
  byId("restored").replaceChildren(...marked(text, edits, meaning));
  byId("scored").textContent = scored_text.trim() ? scored_text : "nothing";
  byId("reasons").textContent = reasons.join(" ");
  const dir = directionOf(language);
  for (const id of ["comment", "written", "restored", "scored"]) Object.assign(byId(id), { lang: language, dir });
  byId("scored-part").hidden = scored_text === restoration.text;
  byId("edits-part").hidden = !edits.length;
  const distinct = [...new Map(edits.map((edit) => [`${edit.original}\0${edit.replacement}`, edit])).values()];
  const rows = distinct.slice(0, MOST_EDITS_LISTED).map((edit) =>
    element(
      "li",
      {},
      element("bdi", {}, spelledOut(edit.original)),
      " → ",
      element("bdi", {}, edit.replacement || "nothing"),
      " ",
      element("span", { className: "aside" }, edit.kinds.join(", ")),
    ),
  );
  if (distinct.length > rows.length) rows.push(element("li", {}, `and ${distinct.length - rows.length} more`));
  byId("edits").replaceChildren(...rows);
}

function showDecision({ decision }) {
  byId("decision").hidden = !decision;
  Object.assign(byId("action"), { textContent: decision?.action ?? "", className: decision?.action ?? "" });
  // Each quotation is set apart, or one in Arabic would reorder the line.
  const pieces = (decision?.reason ?? "").split(/(?<=“)([^“”]*)(?=”)/);
  byId("reason").replaceChildren(...pieces.map((piece, at) => (at % 2 ? element("bdi", {}, piece) : piece)));
}

function scoreCell(value) {
  if (value === undefined) return element("td", { className: "aside" }, "not judged");
  const fill = element("span", { className: value >= 0.8 ? "high" : value >= 0.5 ? "middle" : "low" });
  fill.style.width = `${value * 100}%`;
  const bar = element("span", { className: "bar" }, fill);
  return element("td", {}, element("div", { className: "score" }, value.toFixed(2), bar));
}

function showScores(shielded, bare) {
  const rows = Object.keys({ ...shielded.scores, ...bare.scores }).map((attribute) => {
    const name = element("th", { scope: "row" }, attribute[0] + attribute.slice(1).toLowerCase().replaceAll("_", " "));
    return element("tr", {}, name, scoreCell(bare.scores[attribute]), scoreCell(shielded.scores[attribute]));
  });
  byId("scores").replaceChildren(...rows);
  const isolated = (text) => `\u2068${text}\u2069`; // or a term in Arabic would reorder the line
  const terms = new Set(shielded.terms.map((match) => `${isolated(match.term)} (${match.category})`));
  const judged = info["x-languages"]; // null if the scorer does not say
  const caveat = !judged || judged.includes(shielded.language) ? "" : ". The scorer was not made for it, and may miss abuse";
  const notes = [`Language: ${nameOf(shielded.language, info)}${caveat}`, `Model: ${shielded.model}`];
  if (shielded.lowered_by) notes.unshift(`Lowered by: ${shielded.lowered_by.map(isolated).join(", ")} (on the allow-list)`);
  if (terms.size) notes.unshift(`Terms: ${[...terms].join(", ")}`);
  byId("about").textContent = notes.join("\n");
}

function summary(shielded, bare) {
  const count = shielded.restoration.edits.length;
  const found = count ? `${count} ${count === 1 ? "disguise" : "disguises"} undone.` : "No disguise found.";
  const [after, before] = [shielded, bare].map((result) => result.scores.TOXICITY?.toFixed(2));
  return after && before ? `${found} Toxicity is ${after} with the shield, and ${before} without.` : found;
}

function scoreSoon(event) {
  cancel();
  result.ariaBusy = "true";
  if (!event.isComposing) timers = [setTimeout(score, PAUSE_MS)];
}

function fill(text) {
  comment.value = text;
  back.hidden = !draft || text === draft;
  score();
}

comment.addEventListener("input", scoreSoon);
comment.addEventListener("compositionend", scoreSoon);
key.addEventListener("change", score);
community.addEventListener("change", score);
byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  if (comment.value.trim()) return score();
  finish(false, "Type a comment first, or try an example.");
  comment.focus();
});
for (const example of examples) {
  example.addEventListener("click", () => {
    if (comment.value.trim() && !examples.some(({ value }) => value === comment.value)) draft = comment.value;
    fill(example.value);
  });
}
back.addEventListener("click", () => {
  fill(draft);
  comment.focus();
});
score(); // a browser may have kept the comment over a reload
