// What both pages use. Text from the report reaches the document only through element(), as text nodes.
/* exported report, element, svgElement, readableSize, readableCount, readableShare, counted, figures,
   folded, showPage */

const report = JSON.parse(document.getElementById("report").textContent);

// Control characters, and the marks that would reorder the text around a name, are spelt out.
function printable(text) {
  return text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

// A child is a node, a string or a list of children; null and false stand for nothing.
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, printable(String(value)));
  for (const child of children.flat(Infinity)) {
    if (child) node.append(typeof child === "string" ? printable(child) : child);
  }
  return node;
}

function element(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svgElement(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function readableSize(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  let amount = bytes;
  let unit = 0;
  for (; amount >= 1023.95; amount /= 1024) unit++;
  return `${amount.toFixed(unit === 0 ? 0 : 1)} ${units[unit]}`;
}

function readableCount(number) {
  return number.toLocaleString("en-US");
}

function readableShare(part, whole) {
  return `${(whole > 0 ? 100 * part / whole : 0).toFixed(1)}%`;
}

function counted(number, noun) {
  return `${readableCount(number)} ${noun}${number === 1 ? "" : "s"}`;
}

// A row of headline numbers, from their labels to their values. Those without a value are left out.
function figures(values) {
  return element("dl", {class: "figures"}, Object.entries(values).map(([label, value]) =>
    value && element("div", {}, element("dt", {}, label), element("dd", {}, value))));
}

function folded(summary, contents) {
  return element("details", {}, element("summary", {}, summary), contents);
}

function showPage(heading, ...sections) {
  document.title = printable(`${heading}: ${report.file}`);
  document.querySelector("main").replaceChildren(element("div", {},
    element("header", {}, element("h1", {}, heading), element("code", {}, report.file)),
    report.warnings.map((warning) => element("p", {class: "warning"}, warning)),
    sections));
}
