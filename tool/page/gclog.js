// The page for `tenure gclog`.
/* global report, element, readableSize, readableCount, readableShare, figures, showPage, chart, logAxis */

const sizeUnits = [[1, "B"], [2 ** 10, "KiB"], [2 ** 20, "MiB"], [2 ** 30, "GiB"]];
const waitTitles = {allocation_stalls: "Allocation stalls", time_to_safepoint: "Time to safepoint"};
const pauseUnits = [[1, "ms"], [1000, "s"]];

function readableMilliseconds(milliseconds) {
  return `${milliseconds.toFixed(3)} ms`;
}

function thinningNote(shown, count) {
  return shown < count &&
    `Of ${readableCount(count)} events, those that would be hidden behind others are left out.`;
}

// The least that each collection or any later one kept, as far as the verdict relies on it.
function baselineOf(kept, end) {
  const sizes = [...kept];
  for (let index = sizes.length - 2; index >= 0; index--) {
    sizes[index] = Math.min(sizes[index], sizes[index + 1]);
  }
  return sizes.map((size, index) => index <= end ? size : null);
}

// Every size that the verdict names or rests on. An earlier high that the readings pass anyway is left out.
function landmarksOf({baseline, earlier_size: named, out_of_memory: exhaustion}, xOf) {
  const {readings = [], earlier_high: high = null} = baseline || {};
  const isOnlyNamedHere = (size) => size === named && readings.every((reading) => reading.size !== size);
  const highMatters = high && (high.size > readings[0].size || isOnlyNamedHere(high.size));
  const landmark = (reading, name, isAbove) =>
    reading && {x: xOf(reading), y: reading.size, label: name + readableSize(reading.size), isAbove};
  return [
    ...readings.map((reading) => landmark(reading, "", false)),
    highMatters && landmark(high, "Earlier high: ", true),
    landmark(exhaustion, "Out of memory: ", true),
  ].filter(Boolean);
}

function heapChart(run) {
  const {heap} = run.timeline;
  const {baseline} = run.growth;
  const {axis, xs, xOf, place} = logAxis(run, heap);
  const kept = heap.kept || heap.after;
  const keptBy = (ofOld) => kept.map((size, index) => heap.old_collected[index] === ofOld ? size : null);
  const baselineEnd = baseline
    ? Math.max(heap.old_collected.lastIndexOf(true), xs.findIndex((x) => x >= xOf(baseline.readings[2])))
    : -1;
  return chart({
    title: "Heap",
    axis,
    xs,
    yUnits: sizeUnits,
    series: [
      {name: "Capacity", style: "limit", isLine: true, values: heap.capacity},
      {name: "Before collection", style: "faint", values: heap.before},
      {name: "After collection", style: "first", values: keptBy(false)},
      {name: heap.kept ? "Found alive" : "After Old was collected", style: "second", values: keptBy(true)},
      {name: "Baseline", style: "baseline", isLine: true, values: baselineOf(kept, baselineEnd)},
    ],
    landmarks: landmarksOf(run.growth, xOf),
    describe: (index) =>
      `${place(index)}: ${readableSize(heap.before[index])} → ${readableSize(heap.after[index])}` +
      (kept[index] === heap.after[index] ? "" : `, ${readableSize(kept[index])} alive`),
    notes: [
      baseline && "The baseline is the memory that never came back. It is growing if it climbs through its " +
        "three readings at a like pace, and ends more than a margin above the first of them and above any " +
        `earlier high. The margin here is ${readableSize(baseline.margin)}.`,
      thinningNote(xs.length, run.collections),
    ],
  });
}

// Young and Full have their colours from the heap's chart. The two other kinds that took longest get one
// each, and the rest share one.
function pauseChart(run) {
  const {pauses} = run.timeline;
  const kinds = run.pauses_by_kind;
  const {axis, xs, place} = logAxis(run, pauses);
  const spareStyles = ["third", "fourth"];
  const fixedStyles = new Map([["Young", "first"], ["Full", "second"]]);
  const styles = kinds.map(({kind}) => fixedStyles.get(kind) || spareStyles.shift() || "faint");
  const series = [...new Set(styles)].map((style) => ({
    name: style === "faint" ? "Other" : kinds[styles.indexOf(style)].kind,
    style,
    values: pauses.ms.map((time, index) => styles[pauses.kind_index[index]] === style ? time : null),
  }));
  return chart({
    title: "Pauses",
    axis,
    xs,
    yUnits: pauseUnits,
    series,
    describe: (index) => `${place(index)}: ${kinds[pauses.kind_index[index]].kind}, ` +
      readableMilliseconds(pauses.ms[index]),
    notes: [thinningNote(xs.length, run.pauses.count)],
  });
}

function waitChart(run, key, title) {
  const waits = run.timeline[key];
  const {axis, xs, place} = logAxis(run, waits);
  return chart({
    title,
    axis,
    xs,
    yUnits: pauseUnits,
    series: [{name: title, style: "fourth", values: waits.ms}],
    describe: (index) => `${place(index)}: ${readableMilliseconds(waits.ms[index])}`,
    notes: [thinningNote(xs.length, run[key].count)],
  });
}

function timeTable(heading, rows) {
  const columns = {Total: "total_ms", p50: "p50_ms", p90: "p90_ms", p99: "p99_ms", Max: "max_ms"};
  const row = (pauses) => element("tr", {},
    element("th", {scope: "row"}, pauses.kind),
    element("td", {}, readableCount(pauses.count)),
    Object.values(columns).map((key) => element("td", {}, readableMilliseconds(pauses[key]))));
  const headings = [heading, "Count", ...Object.keys(columns)].map((text) =>
    element("th", {scope: "col"}, text));
  return element("div", {class: "card scrolls"}, element("table", {},
    element("thead", {}, element("tr", {}, headings)),
    element("tbody", {}, rows.map(row))));
}

function runSection(run, index) {
  const {growth, pauses, timeline} = run;
  const tone = {growing: "bad", steady: "good", unknown: ""}[growth.verdict];
  const waits = Object.entries(waitTitles).filter(([key]) => run[key] !== null);
  const {start} = logAxis(run, timeline.pauses);
  return element("section", {},
    report.runs.length > 1 &&
      element("h2", {}, `Run ${index + 1}, from line ${readableCount(run.first_line)}`),
    start && element("p", {class: "quiet"}, `From ${start}`),
    element("p", {class: `verdict ${tone}`}, growth.explanation),
    figures({
      "Collector": run.collector,
      "Time covered": run.seconds !== null && `${run.seconds.toFixed(3)} s`,
      "Paused": run.paused_share !== null && readableShare(run.paused_share, 1),
      "Longest pause": pauses && readableMilliseconds(pauses.max_ms),
      "Longest stall": run.allocation_stalls && readableMilliseconds(run.allocation_stalls.max_ms),
      "Allocation rate": run.allocation_rate !== null &&
        `${run.allocation_is_lower_bound ? "≥ " : ""}${readableSize(run.allocation_rate)}/s`,
    }),
    timeline.heap.after.length > 0 && heapChart(run),
    pauses && [pauseChart(run), timeTable("Pause", [{kind: "All", ...pauses}, ...run.pauses_by_kind])],
    waits.map(([key, title]) => waitChart(run, key, title)),
    waits.length > 0 && timeTable("Other waits", waits.map(([key, kind]) => ({kind, ...run[key]}))));
}

showPage("GC log", report.runs.map(runSection));
