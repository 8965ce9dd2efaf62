// A look inside the objects that a leak report names, and those near them.
/* global report, element, readableSize, readableCount, counted, folded */
/* exported objectText, objectLink, stackList */

const views = new Map(report.contents.map((view) => [view.id, view]));
const dialog = element("dialog", {class: "card contents", "aria-labelledby": "looked-at"});
let trail = [];  // from the object that was opened first to the one in view

function objectText(object) {
  return [object.is_class && "class ", object.class, " ", element("span", {class: "quiet"}, object.id)];
}

// Not a button, which a browser would neither wrap nor copy as part of its line.
function objectLink(object) {
  if (!views.has(object.id)) return objectText(object);
  const link = element("a", {href: `#${object.id}`, title: "Look inside"}, objectText(object));
  link.addEventListener("click", (event) => {
    event.preventDefault();
    lookAt([...(dialog.open ? trail : []), object.id]);
  });
  return link;
}

function stackList(stack) {
  return element("ol", {}, stack.map((frame) => element("li", {}, element("code", {}, frame))));
}

// A value is null, the text of a primitive, or an object.
function valueCell(value) {
  if (value === null || typeof value === "string") return nameCell(String(value));
  return element("td", {},
    element("code", {}, value.summary && element("strong", {}, value.summary, " "), objectLink(value)));
}

function valueRow(label, value) {
  return element("tr", {}, label, valueCell(value),
    element("td", {class: "quiet"}, value && value.retained_size > 0 && readableSize(value.retained_size)));
}

function nameCell(name) {
  return element("td", {}, element("code", {}, name));
}

function tableOf(heading, rows) {
  return rows.length > 0 && [element("h3", {}, heading), element("table", {}, element("tbody", {}, rows))];
}

function shownOf(shown, count) {
  return shown.length < count ? `the first ${shown.length} of ${readableCount(count)}` : readableCount(count);
}

function button(label, action) {
  const node = element("button", {type: "button"}, label);
  node.addEventListener("click", action);
  return node;
}

function lookAt(ids) {
  trail = ids;
  const view = views.get(trail[trail.length - 1]);
  dialog.replaceChildren(element("div", {},
    element("header", {},
      element("h2", {id: "looked-at", tabindex: "-1"}, objectText(view)),
      element("nav", {},
        trail.length > 1 && button("Back", () => lookAt(trail.slice(0, -1))),
        button("Close", () => dialog.close()))),
    element("p", {class: "quiet"}, `${readableSize(view.shallow_size)}, `, view.retained_count > 0
      ? `retaining ${readableSize(view.retained_size)} in ${counted(view.retained_count, "object")}.`
      : "not strongly reachable."),
    view.text !== null && [element("h3", {}, "Text"), element("p", {}, element("code", {}, view.text))],
    view.entry_count !== null &&
      tableOf(`Entries: ${shownOf(view.entries, view.entry_count)}`, view.entries.map((entry, index) =>
        valueRow("key" in entry ? valueCell(entry.key) : nameCell(`[${index}]`), entry.value))),
    tableOf(view.is_class ? "Statics" : "Fields",
      view.fields.map((field) => valueRow(nameCell(field.name), field.value))),
    tableOf(`Referrers: ${shownOf(view.referrers, view.referrer_count)}`,
      view.referrers.map(({reference, object}) => valueRow(nameCell(reference), object))),
    view.stack.length > 0 && folded("Stack", stackList(view.stack)),
    element("p", {class: "quiet"}, "For more: ",
      element("code", {}, `tenure show ${report.file} ${view.id}`))));
  if (!dialog.open) document.body.appendChild(dialog).showModal();
  dialog.querySelector("h2").focus();
}

// Escape closes the dialog, and must not also zoom out of the treemap behind it.
dialog.addEventListener("keydown", (event) => event.stopPropagation());
