// Drawing and editing shapes, by mouse, touch or keyboard.

const byId = (id) => document.getElementById(id);
const stage = byId("stage");
const fields = document.querySelectorAll("[data-key]");
const HINTS = {
  zone: "Click or tap the corners of the zone, then the first corner again.",
  ignored: "Click or tap the corners of the area to ignore, then the first corner again.",
  line: "Click or tap the two ends of the line. Draw it on the ground, where feet and wheels cross it.",
  selected: "Drag a point, or the whole shape. Drag a small dot to add a point there.",
  none: "Add a zone or a line, or choose one to change it.",
};

let shapes = data.shapes;
// The shape that is being drawn or changed, and the index of its point that was last touched.
let draft = null;
let selected = null;
let currentPoint = null;
// While a pointer is down on the picture, what its movement does.
let drag = null;
// Each state so far as JSON. The last is the present one.
const states = [JSON.stringify(shapes)];
let saved = states[0];

// Ends a change, which becomes one step for Undo.
function commit() {
  const state = JSON.stringify(shapes);
  if (state !== states.at(-1)) states.push(state);
  render();
}

function select(shape) {
  [selected, currentPoint] = [shape ?? null, null];
  byId("name").value = shape?.name ?? "";
  for (const field of fields) {
    const value = shape?.entries[field.dataset.key]?.value ?? "";
    field.value = ["0", "none"].includes(value) ? "" : value;
  }
  render();
}

function undo() {
  if (draft) {
    setPoints(draft, draft.points.slice(0, -1));
    return render();
  }
  if (states.length < 2) return;
  const place = shapes.indexOf(selected);
  states.pop();
  shapes = JSON.parse(states.at(-1));
  select(shapes[place]);
}

function finish() {
  if (!draft || draft.points.length < fewestPoints(draft)) return;
  shapes.push(draft);
  draft = null;
  select(shapes.at(-1));
  commit();
}

function cancel() {
  draft = null;
  select(null);
}

function removePoint() {
  if (byId("remove-point").disabled) return;
  setPoints(selected, selected.points.filter((_, index) => index !== currentPoint));
  currentPoint = null;
  commit();
}

function movePoint(index, to) {
  setPoints(selected, selected.points.map((point, at) => (at === index ? to : point)));
}

// Makes the middle of the side after point `index` a point of its own.
function splitSide(index) {
  const points = [...selected.points];
  points.splice(index + 1, 0, middles(selected)[index]);
  setPoints(selected, points);
  currentPoint = index + 1;
}

// Drawing

function make(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function makeSvg(tag, attributes) {
  const element = document.createElementNS(byId("drawing").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function placed(element, [x, y]) {
  const share = (value, limit) => `${Math.min(Math.max(value / limit, 0), 1) * 100}%`;
  Object.assign(element.style, { left: share(x, width), top: share(y, height) });
  return element;
}

function middles({ noun, points }) {
  const ends = noun === "zone" ? [...points.slice(1), points[0]] : points.slice(1);
  return ends.map(([x, y], index) => [(x + points[index][0]) / 2, (y + points[index][1]) / 2]);
}

// An arrow across a line's first segment, with a head for each way that counts.
function arrow(line) {
  const [[x0, y0], [x1, y1]] = line.points;
  const scale = (24 * width) / stage.clientWidth / (Math.hypot(x1 - x0, y1 - y0) || 1);
  const [dx, dy] = [(x1 - x0) * scale, (y1 - y0) * scale];
  const at = (right, along) => `${(x0 + x1) / 2 + right * dy + along * dx},${(y0 + y1) / 2 - right * dx + along * dy}`;
  const ways = { left_to_right: [1], right_to_left: [-1] }[line.entries.direction?.value] ?? [1, -1];
  const head = (way) => `M${at(0.65 * way, 0.3)}L${at(way, 0)}L${at(0.65 * way, -0.3)}`;
  return `M${at(-1, 0)}L${at(1, 0)}${ways.map(head).join("")}`;
}

function outline(shape) {
  const end = shape === draft ? "" : shape.noun === "zone" ? "Z" : arrow(shape);
  const group = makeSvg("g", { class: `${kindOf(shape)} ${shape === selected ? "selected" : ""}` });
  for (const part of ["reach", "rim", "shape"]) {
    group.append(makeSvg("path", { class: part, d: `M${shape.points.join("L")}${end}` }));
  }
  group.dataset.shape = shapes.indexOf(shape);
  return group;
}

// A name beside a shape's highest point, on the side that has room for it.
function nameTag(shape) {
  const [x, y] = shape.points.reduce((best, point) => (point[1] < best[1] ? point : best));
  const tag = placed(make("span", kindOf(shape), shape.name), [x, y]);
  tag.style.translate = `${x > 0.6 * width ? "calc(-100% - .6rem)" : ".6rem"} ${y > 0.12 * height ? "-130%" : "30%"}`;
  return tag;
}

function handles(shape) {
  const handle = (role, label) => (point, index) => {
    const isCurrent = role === "point" && index === currentPoint;
    const button = placed(make("button", isCurrent ? "current" : role), point);
    button.setAttribute("aria-label", `${label} ${index + 1}`);
    button.dataset[role] = index;
    return button;
  };
  const canGrow = shape !== draft && shape.points.length < data.limits.points;
  const between = canGrow ? middles(shape).map(handle("middle", "Add a point after point")) : [];
  return [...between, ...shape.points.map(handle("point", "Point"))];
}

function listItem(shape, index) {
  const [item, button] = [make("li", ""), make("button", kindOf(shape), shape.name)];
  button.dataset.kind = kindOf(shape);
  button.setAttribute("aria-pressed", shape === selected);
  button.onclick = () => {
    draft = null;
    select(shape);
    byId("list").children[index].firstChild.focus({ preventScroll: true });
  };
  item.append(button);
  return item;
}

function renderStage() {
  const drawn = [...shapes, draft].filter((shape) => shape?.points.length);
  const active = draft ?? selected;
  stage.classList.toggle("drawing", Boolean(draft));
  // Lines lie on top, where they can be picked within a zone.
  const inOrder = ["zone", "line"].flatMap((noun) => drawn.filter((shape) => shape.noun === noun));
  byId("drawing").replaceChildren(...inOrder.map(outline));
  byId("names").replaceChildren(...shapes.map(nameTag));
  byId("handles").replaceChildren(...(active ? handles(active) : []));
}

function render() {
  renderStage();
  for (const button of document.querySelectorAll("[data-add]")) {
    const noun = button.dataset.add === "line" ? "line" : "zone";
    button.hidden = Boolean(draft);
    button.disabled = shapes.filter((shape) => shape.noun === noun).length >= data.limits[noun];
  }
  byId("finish").hidden = byId("cancel").hidden = !draft;
  byId("finish").disabled = !draft || draft.points.length < fewestPoints(draft);
  byId("undo").disabled = draft ? !draft.points.length : states.length < 2;
  byId("hint").textContent = HINTS[draft ? kindOf(draft) : selected ? "selected" : "none"];
  byId("coverage").textContent = shapes.some((shape) => kindOf(shape) === "zone")
    ? "Objects and motion are reported only within zones."
    : "With no zone, the whole picture is watched.";
  byId("list").replaceChildren(...shapes.map(listItem));
  byId("details").hidden = !selected;
  for (const label of document.querySelectorAll("[data-for]")) {
    label.hidden = !selected || label.dataset.for !== kindOf(selected);
  }
  byId("remove-point").disabled = currentPoint === null || selected.points.length <= fewestPoints(selected);
  renderFile();
}

function renderFile() {
  const isMistyped = selected && [...fields].some((field) => !field.validity.valid);
  const problem = isMistyped ? "A time is from 0 to 10,000,000 seconds." : problemWith(shapes);
  byId("problem").textContent = problem;
  byId("save").disabled = Boolean(problem || draft);
  byId("text").textContent = configText(shapes);
}

// The pointer

function pointAt({ clientX, clientY }) {
  const box = stage.getBoundingClientRect();
  return [((clientX - box.left) / box.width) * width, ((clientY - box.top) / box.height) * height];
}

// Moves the whole of the selected shape, as far as it stays in the picture.
function slide(points, by) {
  const limited = data.size.map((limit, axis) => {
    const values = points.map((point) => point[axis]);
    return Math.min(Math.max(by[axis], -Math.min(...values)), limit - Math.max(...values));
  });
  setPoints(selected, points.map(([x, y]) => [x + limited[0], y + limited[1]]));
}

stage.onpointerdown = (event) => {
  if (draft || !event.isPrimary || event.button !== 0) return;
  const { point, middle, shape } = event.target.closest("button, g")?.dataset ?? {};
  const start = pointAt(event);
  const moved = (to) => [to[0] - start[0], to[1] - start[1]];
  if (point || middle) {
    if (middle) splitSide(Number(middle));
    else currentPoint = Number(point);
    const [x, y] = selected.points[currentPoint];
    drag = { move: (to) => movePoint(currentPoint, [x + moved(to)[0], y + moved(to)[1]]) };
  } else if (shape && shapes[shape] === selected) {
    const { points } = selected;
    drag = { move: (to) => slide(points, moved(to)) };
  } else {
    return select(shapes[shape]);
  }
  drag.from = event;
  stage.setPointerCapture(event.pointerId);
};

stage.onpointermove = (event) => {
  if (drag?.from.pointerId !== event.pointerId) return;
  // A finger that taps moves a little, too.
  drag.hasBegun ||= Math.hypot(event.clientX - drag.from.clientX, event.clientY - drag.from.clientY) > 3;
  if (!drag.hasBegun) return;
  drag.move(pointAt(event));
  renderStage();
};

stage.onpointerup = stage.onpointercancel = (event) => {
  if (drag?.from.pointerId !== event.pointerId) return;
  drag = null;
  commit();
  focusPoint();
};

stage.onclick = (event) => {
  // A click with no count comes from the keyboard.
  if (event.detail === 0 && event.target.dataset.middle) {
    splitSide(Number(event.target.dataset.middle));
    commit();
    return focusPoint();
  }
  if (!draft) return;
  if (event.target.dataset.point) return finish();
  const last = String(draft.points.at(-1));
  setPoints(draft, [...draft.points, pointAt(event)]);
  // The second click of a double click ends the shape.
  const isRepeat = last === String(draft.points.at(-1));
  if (isRepeat) setPoints(draft, draft.points.slice(0, -1));
  render();
  if (isRepeat || draft.noun === "line" || draft.points.length >= data.limits.points) finish();
};

// The keyboard and the form

function focusPoint() {
  stage.querySelector(`[data-point="${currentPoint}"]`)?.focus({ preventScroll: true });
}

document.onkeydown = (event) => {
  if (event.target.matches("input, select")) return;
  const point = selected && event.target.dataset.point;
  const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (point && (step || ["Delete", "Backspace"].includes(event.key))) {
    currentPoint = Number(point);
    const moved = (value, axis) => value + step[axis] * (event.shiftKey ? 10 : 1);
    if (step) movePoint(currentPoint, selected.points[currentPoint].map(moved));
    commit();
    if (!step) removePoint();
    focusPoint();
  } else if (event.key === "z" && (event.ctrlKey || event.metaKey)) undo();
  else if (event.key === "Enter" && draft && !event.target.matches("#cancel, #undo")) finish();
  else if (event.key === "Escape") cancel();
  else return;
  event.preventDefault();
};

for (const button of document.querySelectorAll("[data-add]")) {
  button.onclick = () => {
    draft = newShape(button.dataset.add, shapes);
    select(null);
  };
}

byId("name").oninput = ({ target }) => {
  selected.name = target.value.trim();
  render();
};

for (const field of fields) {
  field.oninput = () => {
    const text = field.type === "number" ? String(field.valueAsNumber) : quoted(field.value);
    if (field.value && field.validity.valid) setEntry(selected, field.dataset.key, text, field.value);
    else delete selected.entries[field.dataset.key];
    render();
  };
}

// This comes as the focus leaves. Drawing the list anew now would swallow a click on it.
byId("details").onchange = () => {
  if (JSON.stringify(shapes) !== states.at(-1)) states.push(JSON.stringify(shapes));
  byId("undo").disabled = states.length < 2;
};

byId("delete").onclick = () => {
  shapes = shapes.filter((shape) => shape !== selected);
  select(null);
  commit();
};

byId("save").onclick = () => {
  const file = new Blob([configText(shapes)], { type: "application/toml" });
  Object.assign(make("a", ""), { href: URL.createObjectURL(file), download: data.configName }).click();
  saved = JSON.stringify(shapes);
};

byId("finish").onclick = finish;
byId("cancel").onclick = cancel;
byId("undo").onclick = undo;
byId("remove-point").onclick = removePoint;
byId("show-heat").onchange = ({ target }) => (byId("heat").hidden = !target.checked);
window.onresize = renderStage;
window.onbeforeunload = (event) => {
  if (JSON.stringify(shapes) !== saved) event.preventDefault();
};

document.title = `${data.source} – ${document.title}`;
byId("source").textContent = data.source;
byId("file-name").textContent = data.configName;
byId("watched").textContent = `Show the activity in ${Math.round(data.watched)} s of video`;
byId("warning").textContent = data.warning ? `In ${data.configName}, ${data.warning}.` : "";
byId("warning").hidden = !data.warning;
byId("picture").src = data.picture;
byId("heat").src = data.heat;
byId("drawing").setAttribute("viewBox", `0 0 ${width} ${height}`);
stage.style.setProperty("--aspect", (width * data.pixelAspect) / height);
render();
