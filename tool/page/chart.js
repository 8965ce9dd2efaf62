// A chart of events along one axis. The pointer or the arrow keys choose an event to describe.
/* global element, svgElement */
/* exported chart */

const chartHeight = 280;
const plotMargin = {top: 12, right: 44, bottom: 42, left: 72};

// At most about `count` round numbers between the ends, in a unit's multiples.
function ticks(low, high, unit, count) {
  const rough = (high - low) / unit / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = unit * power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  return Array.from({length: Math.floor(high / step) - first + 1}, (_, index) => (first + index) * step);
}

// `units` lists [size, name] from the smallest; the axis uses the largest that it spans twice over.
function scale([low, highest], units, [fromPixel, toPixel], tickGap) {
  const high = low + 1.02 * (highest - low || 1);
  const [size, name] = units.filter(([each], index) => index === 0 || 2 * each <= high - low).pop();
  const pixel = (value) => fromPixel + (toPixel - fromPixel) * (value - low) / (high - low);
  const count = Math.max(2, Math.abs(toPixel - fromPixel) / tickGap);
  return {
    pixel,
    ticks: ticks(low, high, size, count).map((value) =>
      ({value, place: Math.round(pixel(value)), label: `${Number((value / size).toFixed(6))} ${name}`})),
  };
}

// Events that fall on the same pixel are drawn once, so a long log costs no more than the picture holds.
function seriesPath(series, xs, x, y) {
  const points = new Set();
  series.values.forEach((value, index) => {
    if (value !== null) points.add(`${Math.round(x.pixel(xs[index]))} ${Math.round(y.pixel(value))}`);
  });
  const outline = series.isLine ? `M${[...points].join("L")}` : `M${[...points].join("h0M")}h0`;
  return svgElement("path", {class: `series ${series.style}`, d: outline});
}

// A ring with a label, which goes to the other side where the plot has no room for it.
function landmarkShape({x: at, y: value, label, isAbove}, x, y) {
  const [left, top] = [x.pixel(at), y.pixel(value)];
  const fitsAbove = top > plotMargin.top + 20;
  const fitsBelow = top < chartHeight - plotMargin.bottom - 22;
  const goesAbove = isAbove ? fitsAbove : !fitsBelow;
  const halfWidth = 3.7 * label.length;
  const rightmost = x.right + plotMargin.right - halfWidth;
  const middle = Math.max(plotMargin.left + halfWidth, Math.min(left, rightmost));
  return svgElement("g", {class: "landmark"},
    svgElement("circle", {cx: left, cy: top, r: 5}),
    svgElement("text", {x: middle, y: top + (goesAbove ? -10 : 19), "text-anchor": "middle"}, label));
}

// `axis` is {range, units, tickGap, labels}, where labels(tick) gives the lines under a tick. Each of
// `series` is {name, style, isLine, values}, with a value or null for each of `xs`. A landmark is
// {x, y, label, isAbove}.
function chart({title, axis, xs, yUnits, series, describe, landmarks = [], notes = []}) {
  const shown = series.filter((each) => each.values.some((value) => value !== null));
  const dots = shown.filter((each) => !each.isLine);
  const highest = shown.flatMap((each) => each.values).reduce((a, b) => Math.max(a, b));
  const plot = element("div", {class: "plot", role: "application", "aria-label": title, tabindex: 0});
  const readout = element("p", {class: "readout", "aria-live": "polite"},
    "Point at the chart, or focus it and use the arrow keys.");
  const cursor = svgElement("g", {class: "cursor"});
  const bottom = chartHeight - plotMargin.bottom;
  const y = scale([0, highest], yUnits, [bottom, plotMargin.top], 36);
  let chosen = -1;
  let x;

  // The viewBox lets the picture shrink to the width of paper, for which no script is run.
  function draw() {
    const right = plot.clientWidth - plotMargin.right;
    x = {...scale(axis.range, axis.units, [plotMargin.left + 8, right], axis.tickGap), right};
    cursor.replaceChildren();
    plot.replaceChildren(svgElement("svg", {viewBox: `0 0 ${plot.clientWidth} ${chartHeight}`},
      y.ticks.map(({place, label}) => [
        svgElement("path", {class: "grid", d: `M${plotMargin.left} ${place + 0.5}H${right}`}),
        svgElement("text", {x: plotMargin.left - 8, y: place + 4, "text-anchor": "end"}, label)]),
      x.ticks.map((tick) => axis.labels(tick).map((label, line) =>
        svgElement("text", {class: "tick", x: tick.place, y: bottom + 20 + 16 * line}, label))),
      shown.map((each) => seriesPath(each, xs, x, y)),
      landmarks.map((each) => landmarkShape(each, x, y)),
      cursor));
  }

  function choose(index) {
    chosen = Math.max(0, Math.min(index, xs.length - 1));
    const left = x.pixel(xs[chosen]);
    cursor.replaceChildren(svgElement("path", {d: `M${left} ${plotMargin.top}V${bottom}`}),
      ...dots.filter(({values}) => values[chosen] !== null).map(({values}) =>
        svgElement("circle", {cx: left, cy: y.pixel(values[chosen]), r: 5})));
    readout.replaceChildren(element("span", {}, describe(chosen)));
  }

  // Many events share a column of pixels in a dense log, so height counts too.
  plot.onpointermove = (event) => {
    const box = plot.getBoundingClientRect();
    const [left, top] = [event.clientX - box.left, event.clientY - box.top];
    const nearest = {distance: Infinity, index: 0};
    for (const {values} of dots) {
      values.forEach((value, index) => {
        const distance = value === null ? NaN : Math.hypot(x.pixel(xs[index]) - left, y.pixel(value) - top);
        if (distance < nearest.distance) Object.assign(nearest, {distance, index});
      });
    }
    choose(nearest.index);
  };
  plot.onkeydown = (event) => {
    const page = Math.ceil(xs.length / 20);
    const move =
      {ArrowLeft: -1, ArrowRight: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity};
    if (!(event.key in move)) return;
    event.preventDefault();
    choose(chosen + move[event.key]);
  };
  new ResizeObserver(draw).observe(plot);

  const legend = shown.map((each) => element("li", {class: each.style}, each.name));
  return element("figure", {class: "card"},
    element("figcaption", {}, element("h3", {}, title), element("ul", {class: "legend"}, legend)),
    plot, readout, notes.map((note) => note && element("p", {class: "note"}, note)));
}
