// The chart of the whole time, which is also a slider.
const position = byId("position");

const across = (time) => (1000 * (time - data.from)) / (data.to - data.from || 1);

/** A path around a stretch of time, no thinner than `least` thousandths of the chart. */
function band(start, end, top, height, least = 0) {
  const width = Math.max(across(end) - across(start), least).toFixed(2);
  return `M${across(start).toFixed(2)} ${top}h${width}v${height}h-${width}Z`;
}

function drawTimeline() {
  const peak = Math.max(...data.foreground);
  const width = 1000 / data.foreground.length;
  // The root lets a distant walker show beside a lorry, and the floor keeps mere noise low.
  const bars = data.foreground.map((level) => `V${100 - 70 * Math.sqrt(level / Math.max(peak, 100))}h${width}`);
  byId("foreground").setAttribute("d", `M0 100${bars.join("")}V100Z`);
  byId("peak").textContent = `Foreground, up to ${(peak / 100).toFixed(1)}%`;

  const steps = shots.slice(1).map((shot, before) => [shots[before].time, shot.time]);
  const slow = joined(steps.filter((_, shot) => speedAfter(shot) < 1.1), 0);
  byId("slow").setAttribute("d", slow.map(([start, end]) => band(start, end, 0, 100)).join(""));
  const gaps = data.recordings.slice(1).map((it, before) => [data.recordings[before].end, it.start])
    .filter(([start, end]) => end - start > 2);
  byId("gaps").setAttribute("d", gaps.map(([start, end]) => band(start, end, 0, 100, 1)).join(""));
  byId("gap-key").hidden = gaps.length === 0;

  const isOfDays = isDated && data.to - data.from > 24 * 3600;
  for (const share of [0, 0.25, 0.5, 0.75, 1]) {
    const time = data.from + share * (data.to - data.from);
    byId("axis").append(make("span", { textContent: isOfDays ? fullTime(time).slice(5, 16) : shortTime(time) }));
  }
  Object.assign(position, { min: data.from, max: data.to, oninput: () => seek(Number(position.value)) });
  // In a gap or a skipped stretch, a step of the slider's own size could land where it started.
  position.onkeydown = (press) => {
    const by = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[press.key];
    if (!by) return;
    press.preventDefault();
    const time = now + (by * (data.to - data.from)) / 100;
    seek(landing(time) === now ? (shots[shotBy("time", now) + by]?.time ?? now) : Math.min(time, data.to));
  };
}

/** Stretches in order, with those that are at most `pause` apart made one. */
function joined(stretches, pause) {
  const result = [];
  for (const [start, end] of stretches) {
    const last = result.at(-1);
    if (last && start - last[1] <= pause) last[1] = Math.max(last[1], end);
    else result.push([start, end]);
  }
  return result;
}

/** Marks the listed events, with a row for each kind. */
function drawMarkers() {
  const kinds = [...new Set(listed.map((event) => event.kind))].sort();
  const height = Math.min(12, 30 / kinds.length);
  byId("markers").replaceChildren(...kinds.map((kind, row) => {
    const path = document.createElementNS(byId("chart").namespaceURI, "path");
    const own = listed.filter((event) => event.kind === kind);
    path.dataset.kind = kind;
    path.setAttribute("d", own.map((it) => band(it.start, it.end, row * height, height - 2, 5)).join(""));
    return path;
  }));
}

function showTime(time) {
  now = position.value = time;
  byId("clock").value = [fullTime(time), placeOf(time)].filter(Boolean).join(" · ");
  position.ariaValueText = byId("clock").value;
  highlight();
}
