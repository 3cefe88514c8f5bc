// Layout and drawing are vis-network's. It writes labels on a canvas, so a name is only ever text.

const LOOKS = {
  subject: { background: "#dbe4ff", border: "#364fc7" },
  break: { background: "#ffe3e3", border: "#c92a2a" },
  entry: { background: "#fff3bf", border: "#e67700" },
  test: { background: "#d3f9d8", border: "#2b8a3e" },
  plain: { background: "#ffffff", border: "#adb5bd" },
  fold: { background: "#f1f3f5", border: "#ced4da" },
};
const LONGEST_LABEL = isTree ? 28 : 24;
const SMALLEST_SCALE = 0.75; // below this, labels cannot be read

const network = new vis.Network(document.getElementById("drawing"), {}, {
  layout: {
    hierarchical: {
      direction: "LR",
      sortMethod: "directed",
      levelSeparation: isTree ? 300 : 215,
      nodeSpacing: isTree ? 52 : Math.max(42, Math.min(95, 1600 / picture.nodes.length)),
      treeSpacing: 52,
      edgeMinimization: !isTree,
    },
  },
  physics: false,
  interaction: { dragNodes: false, selectConnectedEdges: false, zoomSpeed: 0.5 },
  nodes: { shape: "box", margin: 6, borderWidthSelected: 3, font: { face: "system-ui", size: 14 } },
  edges: {
    chosen: false,
    arrows: { from: { enabled: true, scaleFactor: 0.5 } },
    smooth: { type: "cubicBezier", forceDirection: "horizontal", roundness: 0.6 },
    font: { face: "system-ui", size: 11, color: "#495057", strokeWidth: 4, align: "horizontal" },
  },
});

function clipped(text, longest) {
  const letters = [...text.replace(/\s+/g, " ")];
  return letters.length > longest ? `…${letters.slice(1 - longest).join("")}` : letters.join("");
}

/** Of a long qualified name, the last two parts say most. */
function shortened(name) {
  const isLongAndDotted = name.length > LONGEST_LABEL && /^[\w.#$]+$/.test(name);
  return clipped(isLongAndDotted ? name.split(".").slice(-2).join(".") : name, LONGEST_LABEL);
}

function boxOf(node) {
  const folded = foldedUsers(node).length;
  const look = LOOKS[lookOf(node)];
  return {
    id: node.number,
    level: node.layer,
    label: shortened(node.name) + (folded && !hasFoldBox(node) ? `  +${folded}` : ""),
    color: { ...look, highlight: look },
    opacity: matches(node) ? 1 : 0.25,
    font: { color: matches(node) ? "#212529" : "#ced4da" },
  };
}

const hasFoldBox = (node) => picture.subject === "symbol" && node.layer === 0;

function foldBoxOf(node) {
  const folded = foldedUsers(node);
  const label = `${folded.length} more in ${counted(new Set(folded.map((each) => each.path)).size, "file")}…`;
  return { id: "fold", level: node ? 1 : 0, label, color: LOOKS.fold, chosen: false };
}

function lineOf(arrow) {
  const isChosen = state.chosen && (isTree ? pathOf(state.chosen).includes(arrow) : touchesChosen(arrow));
  const kind = ["override", "import"].includes(arrow.kind) ? `${arrow.kind} ` : "";
  return {
    from: arrow.used.number,
    to: arrow.user.number,
    label: isTree ? kind + arrow.confidence.toFixed(2) : isChosen ? String(arrow.uses) : undefined,
    dashes: arrow.confidence < 0.9 || arrow.used.layer >= arrow.user.layer,
    width: (isChosen ? 1.5 : 0) + (isTree ? 0.5 + arrow.confidence : 0.5 + Math.log10(arrow.uses) / 2),
    color: arrow.kind === "break" ? LOOKS.break.border : isChosen ? LOOKS.subject.border : "#adb5bd",
  };
}

const touchesChosen = (arrow) => arrow.user === state.chosen || arrow.used === state.chosen;
const byPlace = (a, b) => a.path.localeCompare(b.path) || a.line - b.line;
const foldOwner = () => (picture.subject === "symbol" ? picture.nodes[0] : null);

/** Keeps `anchor` where it is on the screen. Without one, it fits the picture. */
function draw(anchor) {
  const wasDrawn = anchor && network.findNode(anchor.number).length;
  const before = wasDrawn && network.canvasToDOM(network.getPosition(anchor.number));
  const scale = network.getScale();
  // The layout keeps this order among siblings, which brings those of a file together.
  const nodes = picture.nodes.filter(isDrawn).sort(byPlace);
  const arrows = nodes.flatMap((node) => node.uses).filter(isSure);
  const [boxes, lines] = [nodes.map(boxOf), arrows.filter((arrow) => !arrow.is_folded).map(lineOf)];
  if (isTree && foldedUsers(foldOwner()).length) {
    boxes.push(foldBoxOf(foldOwner()));
    if (foldOwner()) lines.push({ from: 0, to: "fold", dashes: true, color: "#ced4da" });
  }
  network.setData({ nodes: boxes, edges: lines });
  if (state.chosen && isDrawn(state.chosen)) network.selectNodes([state.chosen.number]);
  extraArrows = arrows.filter((arrow) => arrow.is_folded && touchesChosen(arrow));
  network.setSize("100%", "100%");
  network.redraw();
  if (!anchor) return fit();
  const { clientWidth: width, clientHeight: height } = document.getElementById("drawing");
  const stays = before && before.x > 0 && before.x < width && before.y > 20 && before.y < height - 20;
  const offset = stays ? { x: before.x - width / 2, y: before.y - height / 2 } : { x: 0, y: 0 };
  network.moveTo({ position: network.getPosition(anchor.number), offset, scale });
}

function fit() {
  network.fit({ maxZoomLevel: 1.2 });
  network.moveTo({ scale: network.getScale() * 0.95 }); // for the names of the files
  if (network.getScale() < SMALLEST_SCALE && isTree && picture.nodes.length) {
    const offset = { x: 140 - document.getElementById("drawing").clientWidth / 2, y: 0 };
    const position = { x: Math.min(...Object.values(network.getPositions()).map((each) => each.x)), y: network.getViewPosition().y };
    network.moveTo({ position, offset, scale: SMALLEST_SCALE });
  }
}

/** Runs of neighbours in one layer that are from one file. */
function fileGroups() {
  const boxes = picture.nodes.filter(isDrawn).map((node) => ({ node, ...network.getBoundingBox(node.number) }));
  const groups = [];
  for (const box of boxes.sort((a, b) => a.node.layer - b.node.layer || a.top - b.top)) {
    const last = groups.at(-1);
    if (last?.node.layer === box.node.layer && last.node.path === box.node.path && box.top - last.bottom < 60) {
      Object.assign(last, { left: Math.min(last.left, box.left), right: Math.max(last.right, box.right), bottom: box.bottom });
    } else {
      groups.push(box);
    }
  }
  return groups;
}

let extraArrows = []; // the layout must not see them, or the modules would move on every click

network.on("beforeDrawing", (context) => {
  context.font = "11px system-ui";
  context.textAlign = "left";
  context.textBaseline = "alphabetic";
  for (const { node, left, right, top, bottom } of isTree ? fileGroups() : []) {
    const caption = clipped(node.path, LONGEST_LABEL + 10);
    const width = Math.max(right - left, context.measureText(caption).width + 12);
    const start = (left + right - width) / 2;
    context.fillStyle = "#f1f3f5";
    context.beginPath();
    context.roundRect(start, top - 10, width, bottom - top + 9, 6);
    context.fill();
    context.fillStyle = "#5c636a";
    context.fillText(caption, start + 6, top + 1);
  }
  for (const { user, used } of extraArrows) {
    const [from, to] = [user, used].map((node) => network.getPosition(node.number));
    const isAgainst = used.layer >= user.layer;
    context.strokeStyle = isAgainst ? LOOKS.entry.border : "#91a7ff";
    context.lineWidth = 1;
    context.beginPath();
    context.moveTo(from.x, from.y);
    context.quadraticCurveTo((from.x + to.x) / 2, (from.y + to.y) / 2 + (isAgainst ? 50 : -50), to.x, to.y);
    context.stroke();
  }
});
