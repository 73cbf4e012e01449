// The filters, and links that restore them.
const FIELDS = ["from", "to", "box", "zone"];
const kindBoxes = () => [...byId("kinds").querySelectorAll("input")];

/** What `parse` makes of a field, or `blank` if the field is empty or `parse` gives null. */
function readField(id, parse, blank) {
  const text = byId(id).value.trim();
  const value = text === "" ? blank : parse(text);
  byId(id).ariaInvalid = String(value === null);
  return value ?? blank;
}

function readFilter() {
  const time = (text) => (Number.isNaN(parseTime(text)) ? null : parseTime(text));
  const box = (text) => (/^\d+([, ]+\d+){3}$/.test(text) ? text.split(/[, ]+/).map(Number) : null);
  return {
    kinds: new Set(kindBoxes().filter((it) => it.checked).map((it) => it.value)),
    from: readField("from", time, 0),
    to: readField("to", time, Infinity),
    box: readField("box", box, undefined),
    zone: byId("zone").value,
  };
}

function complaint(filter) {
  const isBad = (id) => byId(id).ariaInvalid === "true";
  const date = isDated ? `, or ${fullTime(data.from)}` : "";
  if (isBad("from") || isBad("to")) return `Write a time like 90, 1:30, 5m or 1:02:03${date}.`;
  if (isBad("box")) return "Write a box as x,y,width,height in pixels.";
  return filter.from > filter.to ? "“To” is before “From”." : "";
}

function applyFilters() {
  const filter = readFilter();
  const ofAnyKind = events.filter((event) =>
    (filter.zone === "" || event.zone === filter.zone) &&
    (!filter.box || overlap(event.box, filter.box)) &&
    isDuring(event.start, event.end, filter));
  listed = ofAnyKind.filter((event) => filter.kinds.has(event.kind));

  Object.assign(byId("bad-filter"), { textContent: complaint(filter), hidden: !complaint(filter) });
  const isBounded = (filter.from > 0 || filter.to < Infinity) && !complaint(filter);
  const [from, to] = [filter.from, filter.to].map((time) => Math.min(Math.max(time, data.from), data.to));
  byId("stretch").textContent = isBounded ? `What was going on in ${stretchText(from, to)}` : "";
  byId("count").textContent = events.length ? `Events: ${listed.length} of ${events.length}` : "No events";
  byId("empty").hidden = listed.length > 0;
  byId("empty").textContent = events.length === 0 ? "Nothing moved, came or went in this video."
    : ofAnyKind.length ? `No event of the ticked kinds. Tick another kind to see up to ${ofAnyKind.length}.`
    : "No event matches these filters.";
  byId("previous").disabled = byId("next").disabled = byId("export").disabled = listed.length === 0;
  byId("events").replaceChildren();
  shown = 0;
  showCards(CARDS_AT_A_TIME);
  drawMarkers();
  showPlaces(filter);
}

function makeFilters() {
  // Where only motion was found, an empty list would hide all that there is.
  const hasChosen = events.some((event) => event.chosen);
  for (const kind of new Set(events.map((event) => event.kind).sort())) {
    const members = events.filter((event) => event.kind === kind);
    const label = byId("kinds").appendChild(make("label"));
    const checked = !hasChosen || members.some((event) => event.chosen);
    label.dataset.kind = kind;
    label.append(make("input", { type: "checkbox", value: kind, checked }), `${words(kind)} (${members.length})`);
  }
  const zones = new Set(events.map((event) => event.zone).filter((zone) => zone !== null).sort());
  zones.forEach((zone) => byId("zone").add(new Option(zone, zone)));
  byId("zones").hidden = zones.size === 0;
  byId("from").placeholder = fullTime(data.from);
  byId("to").placeholder = fullTime(data.to);
  Object.assign(byId("filters"), { hidden: !events.length, oninput: applyFilters, onsubmit: () => false });
}

/** The address that restores the filters, and goes to `event`. */
function linkTo(event) {
  const fields = FIELDS.map((id) => [id, byId(id).value]).filter(([, value]) => value);
  const kinds = kindBoxes().filter((it) => it.checked).map((it) => ["kind", it.value]);
  return `#${new URLSearchParams([["event", event.number], ...kinds, ...fields])}`;
}

/** Copies a link to `event`, and to the time in it that is being shown. */
async function copyLink(click, event) {
  click.preventDefault();
  const link = click.currentTarget;
  link.href = linkTo(event) + (event.card.ariaCurrent === "true" ? `&t=${now}` : "");
  history.replaceState(null, "", link.href);
  const said = await navigator.clipboard?.writeText(link.href).then(() => "Copied", () => null);
  link.textContent = said ?? "The link is in the address bar";
  setTimeout(() => (link.textContent = "Copy link"), 3000);
}

function followLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  const event = events.find((it) => String(it.number) === link.get("event"));
  if (event) {
    FIELDS.forEach((id) => (byId(id).value = link.get(id) ?? ""));
    kindBoxes().forEach((it) => (it.checked = link.getAll("kind").includes(it.value)));
    byId("places").open = link.has("box");
  }
  applyFilters();
  if (!event) return;
  const [first, time] = [event.stops[0], Number.parseFloat(link.get("t"))];
  if (Number.isFinite(time)) seek(time, time + AFTERMATH);
  else seek(first.from, first.until);
  reveal(event);
}
