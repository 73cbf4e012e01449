// Zones and lines as data, and the config file that they make.
//
// A shape has `points` in the picture's pixels, and `entries`: its keys in the file, each with a
// `value`, that value as TOML `text`, and the comments `above` and `after` it.

const data = JSON.parse(document.getElementById("data").textContent);
const [width, height] = data.size;

const kindOf = (shape) => (shape.entries.ignore?.value === "true" ? "ignored" : shape.noun);
const fewestPoints = (shape) => (shape.noun === "zone" ? 3 : 2);

// JSON's escapes are TOML's too, but TOML also forbids a bare DEL.
const quoted = (text) => JSON.stringify(text.toWellFormed?.() ?? text).replaceAll("\x7f", "\\u007f");

function setEntry(shape, key, text, value = text) {
  shape.entries[key] = { ...shape.entries[key], text, value };
}

function setPoints(shape, points) {
  const inside = (value, limit) => Math.min(Math.max(Math.round(value), 0), limit);
  shape.points = points.map(([x, y]) => [inside(x, width), inside(y, height)]);
  const text = `[${shape.points.map(([x, y]) => `[${x}, ${y}]`).join(", ")}]`;
  setEntry(shape, shape.noun === "zone" ? "polygon" : "points", text);
  // With this, the shape also fits the camera's other resolutions.
  setEntry(shape, "frame_size", `[${width}, ${height}]`);
}

function newShape(kind, others) {
  let number = 1;
  while (others.some((other) => other.name === `${kind}${number}`)) number++;
  const shape = { noun: kind === "line" ? "line" : "zone", name: `${kind}${number}`, entries: {} };
  setPoints(shape, []);
  if (kind === "ignored") setEntry(shape, "ignore", "true");
  return shape;
}

// Whether a zone has no area, or a line no length.
function isCollapsed({ noun, points }) {
  const offsets = points.map(([x, y]) => [x - points[0][0], y - points[0][1]]);
  const away = offsets.find(([x, y]) => x || y);
  return !away || (noun === "zone" && offsets.every(([x, y]) => x * away[1] === y * away[0]));
}

// Why the command would refuse these shapes, or find nothing with them.
function problemWith(shapes) {
  for (const shape of shapes) {
    const { noun, name } = shape;
    if (!name) return `Each ${noun} needs a name.`;
    if (new TextEncoder().encode(name).length > 256) return `A ${noun}'s name is too long.`;
    const twin = shapes.find((other) => other !== shape && other.noun === noun && other.name === name);
    if (twin) return `The name “${name}” is used twice.`;
    if (isCollapsed(shape)) return `Move the points of “${name}” apart.`;
  }
  return "";
}

function configText(shapes) {
  const table = ({ noun, name, comment, entries }) => {
    const key = /^[\w-]+$/.test(name) ? name : quoted(name);
    const lines = Object.entries(entries).flatMap(([key, { above, text, after }]) => [
      above,
      `${key} = ${text}${after ? `  ${after}` : ""}`,
    ]);
    return [comment, `[${noun}.${key}]`, ...lines].filter(Boolean).join("\n");
  };
  return [data.settings.trim(), ...shapes.map(table)].filter(Boolean).join("\n\n") + "\n";
}
