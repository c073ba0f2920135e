import { byId, element } from "./element.js";

const PAUSE_MS = 350;
const MOST_EDITS_LISTED = 30;
const [comment, key, status] = ["comment", "key", "status"].map(byId);
let timer;
let pending;

async function request(text, shield, signal) {
  const headers = { "Content-Type": "application/json" };
  if (key.value) headers.Authorization = `Bearer ${key.value.replace(/[^ -~]/g, "")}`;
  const body = JSON.stringify({ text, shield });
  let response, reply;
  try {
    response = await fetch("v1/score", { method: "POST", headers, body, signal });
    reply = await response.json();
  } catch {
    throw new Error("The server did not answer.");
  }
  if (response.status === 401) byId("key-field").hidden = false;
  if (!response.ok) throw new Error(reply.error.message);
  return reply;
}

async function score() {
  clearTimeout(timer);
  pending?.abort();
  const { signal } = (pending = new AbortController());
  const text = comment.value;
  if (!text.trim()) return finish(false, "");
  byId("result").ariaBusy = "true";
  try {
    const [shielded, bare] = await Promise.all([true, false].map((shield) => request(text, shield, signal)));
    if (signal.aborted) return;
    showTexts(text, shielded);
    showScores(shielded, bare);
    finish(true, summary(shielded, bare));
  } catch (error) {
    if (!signal.aborted) finish(false, error.message);
  }
}

function finish(scored, message) {
  Object.assign(byId("result"), { hidden: !scored, ariaBusy: "false" });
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

function showTexts(text, { restoration, scored_text, language }) {
  const { edits } = restoration;
  const disguise = (edit) => element("mark", { className: "disguise", title: edit.kinds.join(", ") }, edit.original);
  const meaning = (edit) => element("mark", { className: "meaning" }, edit.replacement);
  byId("written").replaceChildren(...marked(text, edits, disguise));
  byId("restored").replaceChildren(...marked(text, edits, meaning));
  byId("scored").textContent = scored_text;
  for (const id of ["written", "restored", "scored"]) byId(id).lang = language;
  byId("scored-part").hidden = scored_text === restoration.text;
  byId("edits-part").hidden = !edits.length;
  const rows = edits.slice(0, MOST_EDITS_LISTED).map((edit) =>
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
  if (edits.length > rows.length) rows.push(element("li", {}, `and ${edits.length - rows.length} more`));
  byId("edits").replaceChildren(...rows);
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
  const terms = new Set(shielded.terms.map((match) => `${match.term} (${match.category})`));
  const caveat = ["en", "zh"].includes(shielded.language) ? "" : ", where only English and Chinese abuse is caught";
  const notes = [`Language: ${shielded.language}${caveat}`, `Model: ${shielded.model}`];
  byId("about").textContent = [...(terms.size ? [`Terms: ${[...terms].join(", ")}`] : []), ...notes].join("\n");
}

function summary(shielded, bare) {
  const count = shielded.restoration.edits.length;
  const found = count ? `${count} ${count === 1 ? "disguise" : "disguises"} undone.` : "No disguise found.";
  const [after, before] = [shielded, bare].map((result) => result.scores.TOXICITY?.toFixed(2));
  return after && before ? `${found} Toxicity is ${after} with the shield, and ${before} without.` : found;
}

function scoreSoon(event) {
  clearTimeout(timer);
  if (!event.isComposing) timer = setTimeout(score, PAUSE_MS);
}

comment.addEventListener("input", scoreSoon);
comment.addEventListener("compositionend", scoreSoon);
key.addEventListener("change", score);
byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  score();
});
for (const example of byId("examples").querySelectorAll("button")) {
  example.addEventListener("click", () => {
    comment.value = example.value;
    score();
  });
}
score(); // a browser may have kept the comment over a reload
