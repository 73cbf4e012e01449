// The summary, and which time of the recordings it is showing.
const player = byId("player");
/** The slowest rate that browsers play at. */
const LEAST_RATE = 1 / 16;

/** The summary's frame at which each shot appears, and its time in the recordings. */
const shots = [];
data.shots.reduce(([position, milliseconds], [frames, step]) => {
  shots.push({ position: position + frames, time: (milliseconds + step) / 1000 });
  return [position + frames, milliseconds + step];
}, [0, 0]);

/** The time that the page shows. */
let now = data.from;
/** Until this time, the summary is slowed to the speed of the recordings. */
let watchUntil = -Infinity;

/** The number of the last shot whose `key` is at most `value`, or else of the first. */
function shotBy(key, value) {
  let [low, high] = [0, shots.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (shots[middle][key] <= value) low = middle;
    else high = middle;
  }
  return low;
}

/** The speed from a shot to the next, as a multiple of real time. */
function speedAfter(shot) {
  const [from, to] = [shots[shot], shots[shot + 1]];
  return to ? ((to.time - from.time) * data.frameRate) / (to.position - from.position) : 1;
}

/** The time that the player shows when it is sent to `time`. */
const landing = (time) => (player.hidden ? Math.max(time, data.from) : shots[shotBy("time", time)].time);

function follow(summaryTime) {
  const shot = shotBy("position", summaryTime * data.frameRate + 0.05);
  if (watchUntil > -Infinity) {
    const isWatched = shots[shot].time <= watchUntil;
    const speed = isWatched ? speedAfter(shot) : 1;
    player.playbackRate = speed < 1.1 ? 1 : Math.max(1 / speed, LEAST_RATE);
    if (!isWatched) watchUntil = -Infinity;
  }
  showTime(shots[shot].time);
}

function loadVideo() {
  const embedded = byId("summary");
  if (embedded) {
    player.src = blobUrl("summary", "video/mp4");
  } else if (data.video) {
    player.src = data.video;
  }
  describeVideo(player.hasAttribute("src"));
  player.onerror = () => {
    describeVideo(false);
    byId("lost").hidden = false;
    byId("lost").textContent = embedded
      ? "This browser cannot play H.264 video."
      : `The summary cannot be played. This page looks for it at ${unescapePath(data.video)}.`;
  };
  // Minutes can pass between two frames, so the clock follows each one, and not just `timeupdate`.
  const onFrame = (_, { mediaTime }) => {
    if (!player.seeking && !player.paused) follow(mediaTime);
    player.requestVideoFrameCallback(onFrame);
  };
  player.requestVideoFrameCallback?.(onFrame);
  player.ontimeupdate = player.onpause = () => follow(player.currentTime);
}

function describeVideo(hasVideo) {
  player.hidden = !hasVideo;
  document.body.classList.toggle("no-video", !hasVideo);
  const summary = hasVideo ? ` in a summary of ${span(data.length)}` : "";
  const dates = isDated ? `, ${stretchText(data.from, data.to)}` : "";
  byId("facts").textContent = `${span(data.recorded)} of video${summary}${dates}`;
}

/** Unlike `decodeURIComponent`, this takes names that are not UTF-8. */
const unescapePath = (url) => new URLSearchParams(`path=${url}`).get("path");

// Pausing at once rejects the promise, and a video that cannot play has its own message.
const startPlaying = () => player.hidden || player.play().catch(() => {});

/** Goes to `time`. Until `until`, the summary then plays as slowly as things happened. */
function seek(time, until = -Infinity) {
  if (player.hidden) return showTime(landing(time));
  if (watchUntil > -Infinity) player.playbackRate = 1;
  watchUntil = until;
  const middleOfFrame = (shots[shotBy("time", time)].position + 0.5) / data.frameRate;
  player.currentTime = middleOfFrame;
  follow(middleOfFrame);
}

function watch(from, until) {
  seek(from, until);
  startPlaying();
}
