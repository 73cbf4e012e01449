// Names come from users, so they only ever reach the page as text.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const [player, position] = [byId("player"), byId("position")];
const CARDS_AT_A_TIME = 100;
const [SUMMARY, SOURCE] = [0, 1];

const groupOf = (event) => (/^motion_/.test(event.kind) ? "motion" : event.kind);
const events = data.events.map((event, number) => ({ ...event, number, group: groupOf(event) }));
events.sort((a, b) => a.moment - b.moment);
/** The events that pass the filters, and the one that was last played. */
let listed = [];
let current = null;

// Times and words

function timecode(seconds) {
  const whole = Math.floor(seconds + 0.001);
  const two = (part) => String(Math.floor(part) % 60).padStart(2, "0");
  return `${whole >= 3600 ? `${Math.floor(whole / 3600)}:` : ""}${two(whole / 60)}:${two(whole)}`;
}

const span = (seconds) => (seconds < 60 ? `${Number(seconds.toFixed(1))} s` : timecode(seconds));
const words = (kind) => kind.charAt(0).toUpperCase() + kind.slice(1).replaceAll("_", " ");

/** The time within its own file, where there are several. */
function placeOf(time) {
  if (data.recordings.length < 2) return null;
  const { name, start } = data.recordings.findLast((it) => it.start <= time) ?? data.recordings[0];
  return `${name} at ${timecode(time - start)}`;
}

/** Turns a summary time into a source time, or back. */
function convert(time, from, to) {
  const next = data.map.findIndex((point) => point[from] > time);
  if (next <= 0) return data.map.at(next)[to];
  const [a, b] = [data.map[next - 1], data.map[next]];
  return a[to] + ((b[to] - a[to]) * (time - a[from])) / (b[from] - a[from]);
}

// The player

function loadVideo() {
  const embedded = byId("summary")?.textContent;
  if (embedded) {
    const text = atob(embedded);
    const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
    player.src = URL.createObjectURL(new Blob([bytes], { type: "video/mp4" }));
  } else if (data.video) {
    player.src = data.video;
  } else {
    player.hidden = true;
  }
  player.onerror = () => {
    byId("lost").hidden = false;
    byId("lost").textContent = embedded
      ? "This browser cannot play H.264 video."
      : `The summary cannot be played. This page looks for it at ${unescapePath(data.video)}.`;
  };
  player.ontimeupdate = () => showTime(convert(player.currentTime, SUMMARY, SOURCE));
}

/** Unlike `decodeURIComponent`, this takes names that are not UTF-8. */
const unescapePath = (url) => new URLSearchParams(`path=${url}`).get("path");

function showTime(time) {
  position.value = time;
  byId("clock").value = [timecode(time), placeOf(time)].filter(Boolean).join(" · ");
  position.ariaValueText = byId("clock").value;
}

// Pausing at once rejects the promise, and a video that cannot play has its own message.
const start = () => player.hidden || player.play().catch(() => {});

function select(event) {
  current?.card.removeAttribute("aria-current");
  current = event;
  current?.card.setAttribute("aria-current", "true");
}

function seek(sourceTime) {
  select(null);
  player.currentTime = convert(sourceTime, SOURCE, SUMMARY);
  showTime(sourceTime);
}

function play(event, summaryTime = event.playFrom) {
  while (!event.card?.isConnected) showMore();
  select(event);
  player.currentTime = summaryTime;
  showTime(convert(summaryTime, SUMMARY, SOURCE));
  start();
  (player.hidden ? event.card : player).scrollIntoView({ block: "nearest" });
}

/** Plays the event after or before the present one, or else the present time. */
function step(by) {
  const [place, now] = [listed.indexOf(current), Number(position.value)];
  const nearest = by > 0 ? listed.find((it) => it.moment >= now) : listed.findLast((it) => it.moment < now);
  const event = place >= 0 ? listed[place + by] : nearest;
  if (!event) return;
  play(event);
  const isBeside = byId("findings").offsetLeft > byId("viewer").offsetLeft;
  if (isBeside) event.card.scrollIntoView({ block: "nearest" });
}

// The timeline

const across = (time) => ((1000 * (time - data.from)) / (data.to - data.from || 1)).toFixed(2);

function drawTimeline() {
  const peak = Math.max(...data.activity);
  const width = 1000 / data.activity.length;
  // The root lets a distant walker show beside a lorry, and the floor keeps mere noise low.
  const bars = data.activity.map((level) => `V${100 - 78 * Math.sqrt(level / Math.max(peak, 100))}h${width}`);
  byId("activity").setAttribute("d", `M0 100${bars.join("")}V100Z`);
  byId("peak").textContent = `Foreground, up to ${(peak / 100).toFixed(1)}%`;

  const slow = data.map.slice(1).map((end, at) => [data.map[at], end])
    .filter(([a, b]) => b[SOURCE] - a[SOURCE] < 1.1 * (b[SUMMARY] - a[SUMMARY]))
    .map(([a, b]) => `M${across(a[SOURCE])} 0H${across(b[SOURCE])}V100H${across(a[SOURCE])}Z`);
  byId("slow").setAttribute("d", slow.join(""));

  for (const share of [0, 0.25, 0.5, 0.75, 1]) {
    const label = byId("axis").appendChild(document.createElement("span"));
    label.textContent = timecode(data.from + share * (data.to - data.from));
  }
  Object.assign(position, { min: data.from, max: data.to, oninput: () => seek(Number(position.value)) });
}

function drawMarkers() {
  const paths = [...new Set(listed.map((event) => event.group))].map((group) => {
    const path = document.createElementNS(byId("chart").namespaceURI, "path");
    const ticks = listed.filter((it) => it.group === group).map((it) => `M${across(it.moment)} 0v18`);
    path.dataset.group = group;
    path.setAttribute("d", ticks.join(""));
    return path;
  });
  byId("markers").replaceChildren(...paths);
}

// The events

function details(event) {
  const lasted = span(event.time - event.since);
  const story = new Map([
    ["abandoned", `Came to rest, and was reported ${lasted} later`],
    ["cleared", `Taken away after ${lasted}`],
    ["removed", "Part of the scene was taken away"],
    ["scene_change", "The light or the view changed"],
    ["motion_end", `After ${lasted}`],
  ]).get(event.kind);
  const zone = event.zone === null ? null : `Zone ${event.zone}`;
  const track = event.track === null ? null : `Track ${event.track}`;
  return [story, zone, track, placeOf(event.moment)].filter(Boolean).join(" · ");
}

function makeCard(event) {
  const card = byId("card").content.firstElementChild.cloneNode(true);
  const part = (name) => card.querySelector(name);
  card.dataset.group = event.group;
  part(".name").textContent = words(event.kind) + (event.id ? ` #${event.id}` : "");
  part(".time").textContent = `${player.hidden ? "" : "▸ "}${timecode(event.moment)}`;
  part(".details").textContent = details(event);
  part(".jump").onclick = () => play(event);
  Object.assign(part(".alarm"), {
    hidden: event.kind !== "abandoned" || player.hidden,
    textContent: `Play the alarm at ${timecode(event.time)}`,
    onclick: () => play(event, event.reportedAt),
  });
  if (!event.outline) part(".pictures").remove();
  for (const figure of card.querySelectorAll("figure")) {
    const picture = byId(`${figure.dataset.side}-${event.number}`).textContent;
    const [left, top, width, height] = event.outline.map((share) => `${100 * share}%`);
    figure.querySelector("img").src = `data:image/jpeg;base64,${picture}`;
    Object.assign(figure.querySelector("i").style, { left, top, width, height });
  }
  return card;
}

function showMore() {
  const shown = byId("events").childElementCount;
  const added = listed.slice(shown, shown + CARDS_AT_A_TIME);
  byId("events").append(...added.map((event) => (event.card ??= makeCard(event))));
  byId("more").hidden = shown + added.length === listed.length;
  return added;
}

/** The seconds in a filter's field, or `blank` if it is empty or not a time. */
function readTime(field, blank) {
  const text = field.value.trim();
  const isTime = /^\d+(:[0-5]?\d){0,2}(\.\d*)?$/.test(text);
  field.ariaInvalid = String(text !== "" && !isTime);
  return isTime ? text.split(":").reduce((sum, part) => sum * 60 + Number(part), 0) : blank;
}

function applyFilters() {
  const groups = new Set([...byId("kinds").querySelectorAll(":checked")].map((box) => box.value));
  const [from, to] = [readTime(byId("from"), 0), readTime(byId("to"), Infinity)];
  const zone = byId("zone");
  listed = events.filter((event) =>
    groups.has(event.group) &&
    (zone.selectedIndex === 0 || event.zone === zone.value) &&
    [event.moment, event.time].some((time) => time >= from && Math.floor(time) <= to));

  byId("bad-time").hidden = !byId("filters").querySelector("[aria-invalid=true]");
  byId("count").textContent = events.length ? `Events: ${listed.length} of ${events.length}` : "No events";
  byId("previous").disabled = byId("next").disabled = listed.length === 0;
  byId("events").replaceChildren();
  showMore();
  drawMarkers();
}

function makeFilters() {
  for (const group of new Set(events.map((event) => event.group).sort())) {
    const members = events.filter((event) => event.group === group);
    const label = byId("kinds").appendChild(document.createElement("label"));
    const box = Object.assign(document.createElement("input"), { type: "checkbox", value: group });
    box.checked = members.some((event) => event.chosen);
    label.dataset.group = group;
    label.append(box, `${words(group)} (${members.length})`);
  }
  const zones = new Set(events.map((event) => event.zone).filter((zone) => zone !== null).sort());
  zones.forEach((zone) => byId("zone").add(new Option(zone, zone)));
  byId("zones").hidden = zones.size === 0;
  byId("from").placeholder = timecode(data.from);
  byId("to").placeholder = timecode(data.to);
  Object.assign(byId("filters"), { hidden: !events.length, oninput: applyFilters, onsubmit: () => false });
}

// The page

const names = data.recordings.map((recording) => recording.name);
byId("title").textContent = names.length > 3 ? `${names[0]} to ${names.at(-1)} (${names.length} files)` : names.join(", ");
document.title = `${byId("title").textContent} · Stillwatch`;
byId("facts").textContent = `${span(data.to - data.from)} of video in a summary of ${span(data.length)}`;
byId("unfinished").hidden = data.complete;
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
byId("more").onclick = () => showMore()[0].card.querySelector(".jump").focus();
document.onkeydown = ({ key, target, ctrlKey, metaKey, altKey }) => {
  if (ctrlKey || metaKey || altKey || target.matches("[type=text], select")) return;
  const toggle = () => (player.paused ? start() : player.pause());
  ({ n: () => step(1), p: () => step(-1), k: toggle })[key.toLowerCase()]?.();
};
loadVideo();
drawTimeline();
makeFilters();
applyFilters();
showTime(data.from);
