// The page for `tenure leaks`.
/* global report, element, readableSize, readableCount, counted, figures, folded, showPage, treemap,
   readableShare, objectLink, stackList */

// A link of a chain: how the object is reached, the object, and a remark.
function linkRow(reference, object, cut, remark) {
  const isCut = cut !== null && cut.target === object.id;
  return element("li", isCut ? {class: "cut"} : {},
    element("code", {class: "reference"}, reference), element("code", {}, " → ", objectLink(object)),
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

function sizeText({retained_size: retained, native_size: native}) {
  return readableSize(retained) + (native > 0 ? ` + ${readableSize(native)} native` : "");
}

function earlierSize({before}) {
  return before && element("span", {class: "quiet"},
    before.count > 0 ? `, ${sizeText(before)} before` : ", new");
}

function suspectCard(suspect, index) {
  const objects = suspect.objects.map((object) =>
    element("li", {}, element("code", {}, objectLink(object), " ", readableSize(object.retained_size)),
      object.name && ` “${object.name}”`));
  return element("article", {class: "card suspect"},
    element("header", {},
      element("h3", {}, `${index + 1}. ${suspect.title}`),
      element("strong", {}, sizeText(suspect), earlierSize(suspect))),
    element("p", {}, suspect.reason),
    suspect.cut && element("p", {}, "Likely reference to cut: ", element("code", {}, suspect.cut.reference)),
    suspect.chain && chainList(suspect.chain, suspect.cut),
    suspect.count > 1 &&
      folded(`The largest ${objects.length} of ${counted(suspect.count, "object")}`,
        element("ol", {}, objects)),
    suspect.stack.length > 0 && folded("The thread's stack", stackList(suspect.stack)),
    element("p", {class: "quiet signature"}, "Signature: ", element("code", {}, suspect.signature)));
}

function failureCard({thread, frame, stack, locals}) {
  return element("article", {class: "card failure"},
    element("h3", {}, `The thread “${thread}” ran out of memory`),
    frame && element("p", {}, "In ", element("code", {}, frame)),
    locals.map((local) => element("p", {}, "A local of ", element("code", {}, local.frame),
      ` holds ${readableSize(local.size)}: `, element("code", {}, objectLink(local.object)))),
    folded("Its stack", stackList(stack)));
}

// Each row is a text and a size.
function sizesSection(heading, note, rows) {
  return rows.length > 0 && element("section", {class: "sizes"},
    element("h2", {}, heading), element("p", {class: "quiet"}, note),
    element("div", {class: "card"}, element("table", {}, element("tbody", {}, rows.map(([text, size]) =>
      element("tr", {}, element("td", {}, text), element("td", {}, size)))))));
}

function setAside(heading, note, suspects) {
  return sizesSection(heading, note, suspects.map((suspect) =>
    [element("code", {}, suspect.signature), [sizeText(suspect), earlierSize(suspect)]]));
}

function remainder(heading, part, whole, note) {
  return part && sizesSection(heading,
    `${readableSize(part.size)}, ${readableShare(part.size, whole)} ${note}`,
    part.classes.map(({largest, count, size}) => [
      [element("code", {}, objectLink(largest)), count > 1 && ` and ${readableCount(count - 1)} more`],
      readableSize(size)]));
}

function verdict() {
  const count = report.suspects.length + report.more_suspects;
  if (count > 0) return element("p", {class: "verdict bad"}, `${counted(count, "leak suspect")} found.`);
  if (report.partial) {
    return element("p", {class: "verdict"}, "No leak suspect in the part of the dump that could be read.");
  }
  const isAllWell = !report.out_of_memory && !report.unexplained && !report.unreachable;
  return element("p", {class: isAllWell ? "verdict good" : "verdict"}, "No leak suspect found.");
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
  report.out_of_memory && failureCard(report.out_of_memory),
  report.suspects.map(suspectCard),
  report.more_suspects > 0 &&
    element("p", {class: "quiet"}, `And ${readableCount(report.more_suspects)} more.`),
  setAside("Not grown", `These are at most 5% larger than in ${report.since}.`, report.steady),
  setAside("Ignored", "These are on the list of known suspects.", report.ignored),
  remainder("Explained by no suspect", report.unexplained, report.totals.reachable_size,
    "of what is reachable. The largest parts, by what retains them:"),
  remainder("Not strongly reachable", report.unreachable, report.totals.size,
    "of the dump, seems unreachable, or is held only softly or weakly. The largest parts:"),
  element("h2", {}, "What keeps the memory alive"),
  element("p", {class: "quiet"}, "A tile's area is its retained size. ",
    element("span", {class: "hint"}, "Click it, or press Enter, to zoom in; Escape zooms out.")),
  element("div", {class: "card"}, treemap(report.dominator_tree)));
