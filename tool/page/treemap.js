// A treemap of retained size. A tile's area is its size, and the tiles inside it are what it keeps alive.
/* global element, readableSize, readableCount, readableShare, folded */
/* exported treemap */

const labelHeight = 22;
const tileMargin = 3;
const smallestSide = 5;
const unfoldedRows = 10;
const hues = [212, 32, 152, 278, 350, 186, 84, 242];

// The squarified layout of Bruls, Huizing and van Wijk: a row takes areas, largest first, for as long as that
// brings its worst tile nearer to a square. Returns a box for each area.
function squarify(areas, box) {
  const boxes = [];
  const rest = {...box};
  for (let first = 0; first < areas.length;) {
    const side = Math.min(rest.width, rest.height);
    const worstAspect = (sum, last) => Math.max(
      side * side * areas[first] / (sum * sum), sum * sum / (side * side * areas[last]));
    let sum = areas[first];
    let end = first + 1;
    while (end < areas.length && worstAspect(sum + areas[end], end) <= worstAspect(sum, end - 1)) {
      sum += areas[end++];
    }

    const [along, length, across, depth] =
      rest.width >= rest.height ? ["y", "height", "x", "width"] : ["x", "width", "y", "height"];
    let position = rest[along];
    for (const area of areas.slice(first, end)) {
      const extent = side * area / sum;
      boxes.push({[along]: position, [length]: extent, [across]: rest[across], [depth]: sum / side});
      position += extent;
    }
    rest[across] += sum / side;
    rest[depth] -= sum / side;
    first = end;
  }
  return boxes;
}

// Every tile under the last node of `path` that is large enough to see, parents before their children.
// The largest child takes a lighter shade of its parent's colour, and each of the others a colour of its own.
function layOut(path, box, {hue, shade}, nextHue) {
  const parent = path[path.length - 1];
  const children = parent.children.filter((child) => child.retained_size > 0);
  const areaPerByte = box.width * box.height / parent.retained_size;
  return squarify(children.map((child) => child.retained_size * areaPerByte), box).flatMap((place, index) => {
    if (!(Math.min(place.width, place.height) >= smallestSide)) return [];
    const colour = index === 0 ? {hue, shade: shade + 1} : {hue: nextHue(), shade: 0};
    const tile = {path: [...path, children[index]], colour, ...place};
    const inside = {
      x: place.x + tileMargin,
      y: place.y + labelHeight,
      width: place.width - 2 * tileMargin,
      height: place.height - labelHeight - tileMargin,
    };
    const hasRoomInside = Math.min(inside.width, inside.height) >= labelHeight;
    return hasRoomInside ? [tile, ...layOut(tile.path, inside, colour, nextHue)] : [tile];
  });
}

function nameOf(node) {
  return node.count > 1 ? `${readableCount(node.count)} × ${node.name}` : node.name;
}

function withoutPackage(name) {
  return name.replace(/(^| )(?:[a-z]\w*\.)+/, "$1");
}

// Why no tile lies inside a node.
function whyEmpty(node) {
  if (node.children.length > 0) return "What it retains is too small to draw, and is listed below.";
  return node.unlisted_size > 0
    ? `It retains ${readableSize(node.unlisted_size)} of objects that are too small or too deep to list.`
    : "It retains no object of another class.";
}

// Each zoom is an entry in the browser's history, which holds the path as indices among siblings.
function treemap(root) {
  const crumbs = element("nav", {class: "crumbs", "aria-label": "Path to the zoomed object"});
  const caption = element("p", {class: "zoomed", "aria-live": "polite"});
  const map = element("div", {class: "treemap", role: "group", "aria-label": "Retained size", tabindex: -1});
  const readout = element("p", {class: "readout"});
  const list = element("div", {class: "retained"});
  let zoomed = [root];
  let tileOf = new Map();

  const shareOf = (node) => readableShare(node.retained_size, root.retained_size);
  const sizeOf = (node) => `${readableSize(node.retained_size)}, ${shareOf(node)} of the reachable heap`;
  const describe = (node) => `${nameOf(node)}: ${sizeOf(node)}`;

  function zoomTo(path) {
    history.pushState({zoom: path.slice(1).map((node, depth) => path[depth].children.indexOf(node))}, "");
    follow(path);
  }

  function pathInHistory() {
    const path = [root];
    for (const index of history.state && history.state.zoom || []) {
      const child = path[path.length - 1].children[index];
      if (!child) break;  // the page was written again since
      path.push(child);
    }
    return path;
  }

  // On the way out the focus goes to the tile that was left, and on the way in to the largest.
  function follow(path) {
    const left = zoomed[path.length];
    zoomed = path;
    drawPlace();
    drawTiles();
    (tileOf.get(left) || map.querySelector("button") || map).focus();
  }

  function zoomButton(path, attributes, ...label) {
    const button = element("button", attributes, label);
    button.onclick = () => zoomTo(path);
    return button;
  }

  // Its place is given in shares of the map, which is narrower on paper.
  function tileButton({path, colour, x, y, width, height}, box) {
    const node = path[path.length - 1];
    const hasRoomForLabel = width > 2 * labelHeight && height >= labelHeight;
    const label = [withoutPackage(nameOf(node)), " ", element("b", {}, readableSize(node.retained_size))];
    const button = zoomButton(path, {
      "aria-label": describe(node),
      title: describe(node),
      tabindex: path.length === zoomed.length + 1 ? 0 : -1,
      style: `left: ${100 * x / box.width}%; width: ${100 * width / box.width}%; top: ${y}px; ` +
        `height: ${height}px; --hue: ${colour.hue}; --shade: ${Math.min(colour.shade, 4)}`,
    }, hasRoomForLabel && element("span", {}, label));
    button.onfocus = button.onpointerenter = () =>
      readout.replaceChildren(element("span", {}, describe(node)));
    return [node, button];
  }

  function drawTiles() {
    let huesTaken = 0;
    const nextHue = () => hues[huesTaken++ % hues.length];
    const box = {x: 0, y: 0, width: map.clientWidth, height: map.clientHeight};
    const [focused] = [...tileOf].find(([, button]) => button === document.activeElement) || [];
    const tiles = layOut(zoomed, box, {hue: nextHue(), shade: -1}, nextHue);
    tileOf = new Map(tiles.map((tile) => tileButton(tile, box)));
    map.replaceChildren(...tileOf.values());
    if (tiles.length === 0) map.append(element("p", {}, whyEmpty(zoomed[zoomed.length - 1])));
    if (focused) (tileOf.get(focused) || map).focus({preventScroll: true});
  }

  function childTable(children) {
    const headings = ["What it retains", "Size", "Of the heap"].map((text) =>
      element("th", {scope: "col"}, text));
    const rows = children.map((child) => element("tr", {},
      [zoomButton([...zoomed, child], {}, nameOf(child)), readableSize(child.retained_size), shareOf(child)]
        .map((cell) => element("td", {}, cell))));
    return element("table", {},
      element("thead", {}, element("tr", {}, headings)), element("tbody", {}, rows));
  }

  function drawPlace() {
    const node = zoomed[zoomed.length - 1];
    crumbs.replaceChildren(...zoomed.map((each, depth) =>
      zoomButton(zoomed.slice(0, depth + 1), {"aria-current": each === node}, nameOf(each))));
    caption.replaceChildren(sizeOf(node));
    readout.replaceChildren();
    const smaller = node.children.slice(unfoldedRows);
    list.replaceChildren(element("div", {},
      node.children.length > 0 && childTable(node.children.slice(0, unfoldedRows)),
      smaller.length > 0 && folded(`${readableCount(smaller.length)} smaller`, childTable(smaller))));
  }

  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && zoomed.length > 1) zoomTo(zoomed.slice(0, -1));
  });
  window.addEventListener("popstate", () => follow(pathInHistory()));
  zoomed = pathInHistory();
  drawPlace();
  new ResizeObserver(drawTiles).observe(map);
  return element("div", {}, crumbs, caption, map, readout, list);
}
