// The page's data, and times as people read and type them. The files of this folder are joined into
// one module. Names come from users, so they only ever reach the page as text.
const byId = (id) => document.getElementById(id);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const data = JSON.parse(byId("data").textContent);

/** An address for the bytes that the page holds under `id`. */
function blobUrl(id, type) {
  const text = atob(byId(id).textContent);
  return URL.createObjectURL(new Blob([new Uint8Array(text.length).map((_, at) => text.charCodeAt(at))], { type }));
}

const isDated = data.recordings.every((recording) => recording.utc !== null);

function timecode(seconds) {
  const whole = Math.floor(seconds + 0.001);
  const two = (part) => String(Math.floor(part) % 60).padStart(2, "0");
  return `${whole >= 3600 ? `${Math.floor(whole / 3600)}:` : ""}${two(whole / 60)}:${two(whole)}`;
}

const span = (seconds) => (seconds < 60 ? `${Number(seconds.toFixed(1))} s` : timecode(seconds));
const words = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
const recordingAt = (time) => data.recordings.findLast((it) => it.start <= time) ?? data.recordings[0];

/** The time in UTC, or else by the clocks at the camera, in the form of RFC 3339. */
function isoTime(time, isLocal) {
  const { start, utc, utcOffset } = recordingAt(time);
  return new Date(Math.round(1000 * (utc + (isLocal ? utcOffset : 0) + time - start))).toISOString();
}

/** The date and time where those are known, and else the time from the start. */
const fullTime = (time) => (isDated ? isoTime(time, true).slice(0, 19).replace("T", " ") : timecode(time));
const shortTime = (time) => fullTime(time).split(" ").at(-1);

function stretchText(start, end) {
  const [first, last] = [fullTime(start), fullTime(end)];
  if (first === last) return first;
  return `${first} – ${first.slice(0, 10) === last.slice(0, 10) ? shortTime(end) : last}`;
}

/** The time within its own file, where there are several. */
function placeOf(time) {
  if (data.recordings.length < 2) return null;
  const { name, start, end } = recordingAt(time);
  return time > end + 1 ? "not recorded" : `${name} at ${timecode(time - start)}`;
}

/** The seconds that `text` stands for, in any form that the command takes, or NaN. */
function parseTime(text) {
  const [, number, unit] = /^(\d+\.?\d*|\.\d+) *(s|m|min|h)$/.exec(text) ?? [];
  if (unit) return Number(number) * { s: 1, m: 60, min: 60, h: 3600 }[unit];
  if (/^(\d+(:[0-5]?\d){0,2}(\.\d*)?|\.\d+)$/.test(text)) {
    return text.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
  }
  const [, date, clock, zone] = /^(\d{4}-\d\d-\d\d)(?:[ T]([\d:.]+)(Z|[+-]\d\d:\d\d)?)?$/.exec(text) ?? [];
  if (!isDated || !date) return NaN;
  const given = Date.parse(`${date}T${clock ?? "00:00"}${zone ?? "Z"}`) / 1000;
  const startOf = (recording) => recording.utc + (zone ? 0 : recording.utcOffset);
  const recording = data.recordings.findLast((it) => startOf(it) <= given) ?? data.recordings[0];
  return recording.start + given - startOf(recording);
}
