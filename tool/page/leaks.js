// The page for `tenure leaks`.
/* global report, element, readableSize, readableCount, counted, figures, folded, showPage, treemap */

function objectText(object) {
  return [object.is_class && "class ", object.class, " ", element("span", {class: "quiet"}, object.id)];
}

// A link of a chain: how the object is reached, the object, and a remark.
function linkRow(reference, object, cut, remark) {
  const isCut = cut !== null && cut.target === object.id;
  return element("li", isCut ? {class: "cut"} : {},
    element("code", {class: "reference"}, reference), element("code", {}, " → ", objectText(object)),
    remark && [" ", element("span", {class: "quiet"}, remark)],
    isCut && [" ", element("strong", {}, "← Cut here")]);
}

function rootRow({kind, name, thread, frame, object}, cut) {
  const place = [thread && `Thread “${thread}”`, frame && `at ${frame}`].filter(Boolean).join(" ");
  return linkRow(`root (${name || kind.replace(/_/g, " ")})`, object, cut, place);
}

function stepRows(step, cut) {
  return [
    step.skipped_before > 0 &&
      element("li", {class: "skipped"}, counted(step.skipped_before, "more reference")),
    linkRow([{static_field: "static ", field: "."}[step.kind], step.reference], step.object, cut),
  ];
}

function chainList({root, steps}, cut) {
  return element("ol", {class: "chain", "aria-label": "The chain from a root"},
    rootRow(root, cut), steps.map((step) => stepRows(step, cut)));
}

function suspectCard(suspect, index) {
  const native = suspect.native_size > 0 ? ` + ${readableSize(suspect.native_size)} native` : "";
  const objects = suspect.objects.map((object) =>
    element("li", {}, element("code", {}, objectText(object), " ", readableSize(object.retained_size)),
      object.name && ` “${object.name}”`));
  const frames = suspect.stack.map((frame) => element("li", {}, element("code", {}, frame)));
  return element("article", {class: "card suspect"},
    element("header", {},
      element("h3", {}, `${index + 1}. ${suspect.title}`),
      element("strong", {}, readableSize(suspect.retained_size), native)),
    element("p", {}, suspect.reason),
    suspect.cut && element("p", {}, "Likely reference to cut: ", element("code", {}, suspect.cut.reference)),
    suspect.chain && chainList(suspect.chain, suspect.cut),
    suspect.count > 1 &&
      folded(`The largest ${objects.length} of ${counted(suspect.count, "object")}`,
        element("ol", {}, objects)),
    frames.length > 0 && folded("The thread's stack", element("ol", {}, frames)));
}

function verdict() {
  const count = report.suspects.length + report.more_suspects;
  if (count > 0) return element("p", {class: "verdict bad"}, `${counted(count, "leak suspect")} found.`);
  return report.partial
    ? element("p", {class: "verdict"}, "No leak suspect in the part of the dump that could be read.")
    : element("p", {class: "verdict good"}, "No leak suspect found.");
}

showPage("Leak report",
  report.partial && element("p", {class: "warning"}, "Partial: the dump is cut short."),
  verdict(),
  figures({
    "Reachable": readableSize(report.totals.reachable_size),
    "In the dump, with garbage": readableSize(report.totals.size),
    "Objects, with garbage": readableCount(report.totals.objects),
    "Native memory": report.totals.native_buffers > 0 && readableSize(report.totals.native_buffer_size),
  }),
  report.suspects.map(suspectCard),
  report.more_suspects > 0 &&
    element("p", {class: "quiet"}, `And ${readableCount(report.more_suspects)} more.`),
  element("h2", {}, "What keeps the memory alive"),
  element("p", {class: "quiet"}, "A tile's area is its retained size. ",
    element("span", {class: "hint"}, "Click it, or press Enter, to zoom in; Escape zooms out.")),
  element("div", {class: "card"}, treemap(report.dominator_tree)));
