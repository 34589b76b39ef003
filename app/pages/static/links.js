// A link to a spot in a segment opens the editor there. The editor may not have been put on the page yet.

addEventListener("click", (event) => {
  const link = event.target.closest?.("a[data-segment]");
  if (!link) return;
  event.preventDefault();
  window.wantedSpot = { id: link.dataset.segment, at: Number(link.dataset.at) };
  document.querySelector("button[role=tab][data-tab-id=correct]").click();
});
