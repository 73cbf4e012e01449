// The list of events.
const CARDS_AT_A_TIME = 100;
/** The seconds after a moment that still belong to it. */
const AFTERMATH = 3;

const events = data.events.map((event, number) => {
  const stop = (name, time, until) => ({ name, time, from: time - data.margin, until: until + AFTERMATH, number });
  const moments = event.moments.filter(([, time]) => time >= data.from && time <= data.to);
  const start = Math.max(event.start, data.from);
  const whole = stop("Show", start, event.moments.length ? start : event.end);
  const stops = moments.map(([name, time]) => stop(name, time, name === "Picked up" ? event.end : time));
  return { ...event, number, stops: stops.length ? stops : [whole] };
});
/** The events that pass the filters, and how many of them have their cards in the page. */
let listed = [];
let shown = 0;

const titleOf = (event) => words(event.kind) + (event.id ? ` #${event.id}` : "");
const pictureUrl = (id) => `data:image/jpeg;base64,${byId(id).textContent}`;

function story({ kind, start, end, open, why, line }) {
  const lasted = span(end - start);
  if (kind === "abandoned") {
    if (open) return `Not seen to go in ${lasted}`;
    const ending = { absorbed: "Became part of the scene", lost_view: "Lost from view" }[why];
    return `${ending ?? "Taken away"} after ${lasted}`;
  }
  if (kind === "removed") return "Part of the scene was taken away";
  if (kind === "scene_change") return why ? `Cause: ${why}` : "The light or the view changed";
  if (line !== null) return `Line ${line}, ${why?.replaceAll("_", " ")}`;
  return end > start ? `For ${open ? "at least " : ""}${lasted}` : null;
}

function details(event) {
  const zone = event.zone === null ? null : `Zone ${event.zone}`;
  const track = event.track === null ? null : `Track ${event.track}`;
  return [story(event), event.label, zone, track, placeOf(event.start)].filter(Boolean).join(" · ");
}

function showPicture(holder, picture) {
  const [left, top, width, height] = picture.outline.map((share) => `${100 * share}%`);
  Object.assign(holder.querySelector("img"), { src: pictureUrl(picture.id), alt: picture.caption });
  Object.assign(holder.querySelector("i").style, { left, top, width, height });
}

function enlarge(event, picture) {
  const [dialog, title] = [byId("enlarged"), `${titleOf(event)} · ${picture.caption} · ${fullTime(picture.time)}`];
  dialog.dataset.kind = event.kind;
  showPicture(dialog, picture);
  dialog.querySelector("p").textContent = title;
  const download = `${title.toLowerCase().replace(/[^a-z0-9]+/g, "-")}.jpg`;
  Object.assign(dialog.querySelector("a"), { href: blobUrl(picture.id, "image/jpeg"), download });
  dialog.showModal();
}

function makeCard(event) {
  const copyOf = (template) => byId(template).content.firstElementChild.cloneNode(true);
  const card = copyOf("card");
  const part = (name) => card.querySelector(name);
  card.dataset.kind = event.kind;
  part(".name").textContent = titleOf(event);
  part(".time").textContent = stretchText(event.start, event.end);
  part(".details").textContent = details(event);
  for (const picture of event.pictures) {
    const figure = part(".pictures").appendChild(copyOf("figure"));
    showPicture(figure, picture);
    figure.querySelector("figcaption").textContent = `${picture.caption} ${shortTime(picture.time)}`;
    figure.querySelector("button").onclick = () => enlarge(event, picture);
  }
  part(".link").before(...event.stops.map((stop) => {
    const button = make("button", { onclick: () => watch(stop.from, stop.until) });
    button.append(make("span", { className: "with-video", textContent: "▸ " }), `${stop.name} ${shortTime(stop.time)}`);
    return button;
  }));
  part(".link").onclick = (click) => copyLink(click, event);
  card.onclick = ({ target }) => {
    const isForCard = !target.closest("button, a") && getSelection().isCollapsed;
    if (isForCard) watch(event.stops[0].from, event.stops[0].until);
  };
  return card;
}

/** Puts cards in the page until there are `count`. */
function showCards(count) {
  for (const event of listed.slice(shown, count)) {
    byId("events").append((event.card ??= makeCard(event)));
    event.card.querySelector(".link").href = linkTo(event);
  }
  shown = byId("events").childElementCount;
  byId("more").hidden = shown === listed.length;
  highlight();
}

function reveal(event) {
  showCards(listed.indexOf(event) + 1);
  event.card?.scrollIntoView({ block: "nearest" });
}

/** Marks the cards of what is going on now. */
function highlight() {
  for (const { card, stops, end } of listed.slice(0, shown)) {
    const isCurrent = String(now >= landing(stops[0].from) && now <= end + AFTERMATH);
    if (card.ariaCurrent !== isCurrent) card.ariaCurrent = isCurrent;
  }
}

let hasStepped = false;

/** Plays the next moment after the present time, or the last before it. */
function step(by) {
  const stops = listed.flatMap((event) => event.stops).sort((a, b) => a.from - b.from);
  // Going back passes over a moment that has only just begun to play, or it could never be left.
  const grace = player.paused ? 0 : 1.5;
  const stop = by > 0
    ? stops.find((it) => landing(it.from) > now)
    : stops.findLast((it) => landing(it.from) < now - grace);
  // What is going on from the very start is neither before nor after it.
  const isUntouched = by > 0 && now <= data.from && !hasStepped && landing(stops[0]?.from ?? Infinity) <= now;
  const chosen = isUntouched ? stops[0] : stop;
  hasStepped = true;
  if (!chosen) return;
  watch(chosen.from, chosen.until);
  reveal(events[chosen.number]);
}

function exportList() {
  const utc = (time) => (isDated ? isoTime(time, false) : "");
  const header = ["kind", "id", "start", "end", "start_utc", "end_utc", "file", "time_in_file", "label", "zone", "line", "track", "x", "y", "width", "height", "details"];
  const rows = listed.map((it) => {
    const { name, start } = recordingAt(it.start);
    const times = [it.start, it.open ? null : it.end, utc(it.start), it.open ? null : utc(it.end)];
    const place = [name, Number((it.start - start).toFixed(3))];
    return [it.kind, it.id || null, ...times, ...place, it.label, it.zone, it.line, it.track, ...it.box, story(it)];
  });
  // A spreadsheet would run text that starts like a formula.
  const quoted = (text) => `"${text.replace(/^\s*[=+\-@]|^[\t\r]/, "'$&").replaceAll('"', '""')}"`;
  const lines = [header, ...rows].map((row) => row.map((it) => (typeof it === "string" ? quoted(it) : it)).join());
  const href = URL.createObjectURL(new Blob([`\ufeff${lines.join("\r\n")}\r\n`], { type: "text/csv" }));
  make("a", { href, download: "events.csv" }).click();
}
