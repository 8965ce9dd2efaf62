// Where a run's events lie, in the log's own terms: uptime, the wall clock, or else the collections' numbers.
/* exported logAxis */

const timeUnits = [[1, "s"], [60, "min"], [3600, "h"], [86400, "d"]];

function span(lists) {
  const ends = lists.flatMap((list) => list.length > 0 ? [list[0], list[list.length - 1]] : []);
  return [Math.min(...ends), Math.max(...ends)];
}

function readableZone(minutes) {
  const digits = 100 * Math.floor(Math.abs(minutes) / 60) + Math.abs(minutes) % 60;
  return `${minutes < 0 ? "-" : "+"}${String(digits).padStart(4, "0")}`;
}

// As the log writes it, in the log's zone and not the reader's: "2025-01-31T23:59:59.999+0100".
function wallClock(dates, seconds) {
  const setting = dates.reduce((found, each) => each.seconds <= seconds ? each : found);
  const local = setting.unix_ms + 60000 * setting.utc_offset_minutes + 1000 * (seconds - setting.seconds);
  return new Date(Math.round(local)).toISOString().replace("Z", readableZone(setting.utc_offset_minutes));
}

// Stalls and safepoints have no number, so they are only counted.
function untimedAxis(events) {
  const xs = events.gc_id || events.ms.map((_, index) => index + 1);
  const range = span([[...xs].sort((a, b) => a - b)]);
  return {
    xs,
    xOf: (event) => event.gc_id,
    axis: {range, units: [[1, ""]], tickGap: 80, labels: (tick) => [tick.label]},
    place: (index) => events.gc_id ? `GC(${xs[index]})` : `Number ${xs[index]}`,
  };
}

// For one list of columns in the run's timeline. Every timed chart of a run covers the same range.
function logAxis(run, events) {
  if (events.seconds === null) return untimedAxis(events);
  const {start_uptime: uptime, dates} = run.clock;
  const hasUptime = uptime !== null;
  const [first] = dates;
  // Without uptime, counting in local time puts the ticks at round times of day.
  const origin = hasUptime ? uptime : first.unix_ms / 1000 + 60 * first.utc_offset_minutes - first.seconds;
  const range = span(Object.values(run.timeline).map((each) => each.seconds)).map((end) => origin + end);
  const length = range[1] - range[0];
  const dateAt = (value) => wallClock(dates, value - origin);
  const shortDate = (date) =>
    length > 86400 ? date.slice(5, 16).replace("T", " ") : date.slice(11, length > 10 ? 19 : 23);
  const labels = ({value, label}) => [hasUptime && label, first && shortDate(dateAt(value))].filter(Boolean);
  const xs = events.seconds.map((seconds) => origin + seconds);
  const times = (value) => [hasUptime && `${value.toFixed(3)} s`, first && dateAt(value)].filter(Boolean);
  return {
    xs,
    xOf: (event) => origin + event.seconds,
    axis: {range, units: timeUnits, tickGap: 100, labels},
    place: (index) =>
      `${events.gc_id ? `GC(${events.gc_id[index]}) at` : "At"} ${times(xs[index]).join(", ")}`,
    start: first && wallClock(dates, 0),
  };
}
