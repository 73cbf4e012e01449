// The page as a whole.
const names = data.recordings.map((recording) => recording.name);
byId("title").textContent = names.length > 3 ? `${names[0]} to ${names.at(-1)} (${names.length} files)` : names.join(", ");
document.title = `${byId("title").textContent} · Stillwatch`;
document.body.classList.toggle("dated", isDated);
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
byId("export").onclick = exportList;
byId("more").onclick = () => {
  const next = listed[shown];
  showCards(shown + CARDS_AT_A_TIME);
  next.card.querySelector(".moments button").focus();
};
byId("enlarged").onclick = ({ target }) => {
  if (target === byId("enlarged")) target.close();
};

document.onkeydown = (press) => {
  const toggle = () => (player.paused ? startPlaying() : player.pause());
  const action = new Map([["n", () => step(1)], ["p", () => step(-1)], ["k", toggle]]).get(press.key.toLowerCase());
  // The keys work in the filters too, where only the word "min" has one of these letters.
  const isTyping = press.target.matches("[type=text]") && press.target.value.endsWith("mi");
  if (!action || isTyping || press.ctrlKey || press.metaKey || press.altKey || byId("enlarged").open) return;
  press.preventDefault();
  action();
};
window.onbeforeprint = () => showCards(listed.length);
window.onhashchange = followLink;

loadVideo();
drawTimeline();
makeFilters();
makePlaces();
showTime(data.from);
followLink();
