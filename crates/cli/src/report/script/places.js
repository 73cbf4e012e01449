// The heat map, and the times of activity in a box on it.
/** Seconds of activity that are at most this far apart are listed as one. */
const PAUSE = 2;

const isDuring = (start, end, { from, to }) => end >= from && Math.floor(start) <= to;
const overlap = ([x, y, width, height], [left, top, across, down]) =>
  x < left + across && left < x + width && y < top + down && top < y + height;

function drawHeat(filter) {
  const [columns, rows] = data.places.grid;
  const seconds = new Float64Array(columns * rows);
  for (const [start, end, top, words] of data.places.activity) {
    if (!isDuring(start, end, filter)) continue;
    words.forEach((word, row) => {
      for (let column = 0; column < columns; column++) {
        if ((word >>> column) & 1) seconds[(top + row) * columns + column] += Math.max(end - start, 1);
      }
    });
  }
  const [most, image] = [Math.max(...seconds, 1), new ImageData(columns, rows)];
  seconds.forEach((time, cell) => {
    const heat = Math.sqrt(time / most);
    image.data.set([255, 230 * heat ** 2, 0, time ? 40 + 130 * heat : 0], 4 * cell);
  });
  Object.assign(byId("heat-cells"), { width: columns, height: rows }).getContext("2d").putImageData(image, 0, 0);
}

/** The stretches in which anything moved, came or went in the filter's box. */
function activityIn(filter) {
  const [{ size, grid, activity }, [x, y, width, height]] = [data.places, filter.box];
  const touched = (start, length, axis) => {
    const scale = grid[axis] / size[axis];
    return [Math.floor(start * scale), Math.min(Math.ceil((start + length) * scale), grid[axis])];
  };
  const [[left, right], [top, bottom]] = [touched(x, width, 0), touched(y, height, 1)];
  const wanted = right > left ? 2 ** right - 2 ** left : 0;
  const moves = activity.filter(([, , first, words]) =>
    words.some((word, row) => first + row >= top && first + row < bottom && word & wanted));
  const changes = events.filter((event) => overlap(event.box, filter.box)).flatMap((event) => event.moments)
    .filter(([name]) => name === "Put down" || name === "Picked up").map(([, time]) => [time, time]);
  const all = [...moves, ...changes].filter(([start, end]) => isDuring(start, end, filter));
  return joined(all.sort((a, b) => a[0] - b[0]), PAUSE);
}

function outline(box) {
  const [left, top, width, height] = (box ?? []).map((it, at) => `${(100 * it) / data.places.size[at % 2]}%`);
  Object.assign(byId("selection").style, { left, top, width, height });
  byId("selection").hidden = byId("clear-box").disabled = !box;
}

function showPlaces(filter) {
  if (!data.places) return;
  drawHeat(filter);
  outline(filter.box);
  const hits = filter.box ? activityIn(filter) : [];
  const count = hits.length ? `Times of activity in the box: ${hits.length}` : "Nothing moved in the box.";
  byId("hit-count").textContent = filter.box ? count : "";
  byId("hits").replaceChildren(...hits.map(([start, end]) =>
    make("button", { textContent: stretchText(start, end), onclick: () => watch(start - data.margin, end) })));
}

function makePlaces() {
  if (!data.places) return;
  const [heat, field, { size, grid }] = [byId("heat"), byId("box"), data.places];
  byId("places").hidden = false;
  byId("scene").src = pictureUrl("scene-picture");
  const pixelAt = ({ clientX, clientY }) => {
    const { x, y, width, height } = heat.getBoundingClientRect();
    const shares = [(clientX - x) / width, (clientY - y) / height];
    return shares.map((share, axis) => Math.min(Math.max(Math.round(share * size[axis]), 0), size[axis] - 1));
  };
  const setBox = (text) => {
    field.value = text;
    applyFilters();
  };
  heat.onpointerdown = (down) => {
    const corner = pixelAt(down);
    const boxTo = (pointer) => {
      const other = pixelAt(pointer);
      // A tap stands for a box of one cell.
      const sides = other.map((it, axis) => Math.max(Math.abs(it - corner[axis]), Math.ceil(size[axis] / grid[axis])));
      return [...other.map((it, axis) => Math.min(it, corner[axis])), ...sides];
    };
    heat.setPointerCapture(down.pointerId);
    heat.onpointermove = (move) => outline(boxTo(move));
    heat.onpointerup = (up) => setBox(boxTo(up).join());
    heat.onlostpointercapture = () => (heat.onpointermove = heat.onpointerup = null);
  };
  field.oninput = applyFilters;
  byId("clear-box").onclick = () => setBox("");
}
