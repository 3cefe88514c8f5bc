// The list, the details and the controls. Text from the repository goes into the page only as text nodes.

const FEW_PLACES = 3;
const part = (id) => document.getElementById(id);

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function buttonFor(node, ...more) {
  const button = element("button", { "data-number": node.number, title: node.id }, ...more, node.name);
  button.addEventListener("click", () => choose(node));
  return button;
}

function tagsOf(node) {
  const text = node.breaks.length ? "breaks" : node.role;
  return text ? [element("span", { class: `tag ${node.breaks.length ? "break" : text.split(" ")[0]}` }, text)] : [];
}

function layerTitle(layer) {
  if (!isTree) return layer ? `Layer ${layer}` : "Base layer";
  return [picture.subject === "change" ? "Changed" : "Symbol", "Direct users"][layer] ?? `${layer} steps away`;
}

function showList() {
  const passing = picture.nodes.filter(passes);
  const found = passing.filter(matches).sort((a, b) => a.layer - b.layer || byPlace(a, b));
  const items = found.flatMap((node, at) => {
    const isNewLayer = node.layer !== found[at - 1]?.layer;
    return [
      ...(isNewLayer ? [element("h2", {}, layerTitle(node.layer))] : []),
      ...(isTree && (isNewLayer || node.path !== found[at - 1].path) ? [element("h3", { title: node.path }, clipped(node.path, 38))] : []),
      buttonFor(node, ...tagsOf(node)),
    ];
  });
  part("list").replaceChildren(...(items.length ? items : [element("p", { class: "dim" }, "Nothing matches.")]));
  markChosen();
  const users = passing.filter((node) => node.layer > 0);
  const some = (count, noun) => (picture.complete ? counted(count, noun) : `${count}+ ${noun}s`);
  const withRole = (role) => {
    const count = users.filter((node) => node.role === role).length;
    return count ? some(count, role) : `no ${role} found`;
  };
  const files = some(new Set(users.map((node) => node.path)).size, "file");
  const tests = picture.scope === "all" ? "run the whole suite" : withRole("test");
  part("counts").textContent = isTree
    ? [`${some(users.length, "dependent")} in ${files}`, tests, withRole("entry point")].join(" · ")
    : counted(passing.length, "module");
}

/** By their reason. A long group is folded, so that it hides no other. */
function showUnverified() {
  const groups = new Map();
  for (const place of picture.unverified) {
    if (!groups.has(place.reason)) groups.set(place.reason, []);
    groups.get(place.reason).push(place);
  }
  const row = ({ path, line, text }) => element("div", {}, line ? `${path}:${line} ` : path, element("code", { class: "dim" }, text));
  const section = part("unverified");
  section.hidden = !groups.size;
  section.append(element("h2", {}, "Unverified"));
  for (const [reason, places] of groups) {
    const summary = element("summary", {}, reason, element("span", { class: "dim" }, ` (${counted(places.length, "place")})`));
    const group = element("details", places.length <= FEW_PLACES || groups.size === 1 ? { open: "" } : {}, summary);
    for (const place of places) group.append(row(place));
    section.append(group);
  }
}

function markChosen() {
  for (const button of part("list").querySelectorAll("button")) {
    const isChosen = Number(button.dataset.number) === state.chosen?.number;
    isChosen ? button.setAttribute("aria-current", "true") : button.removeAttribute("aria-current");
  }
}

function arrowList(title, arrows, otherEnd) {
  const items = arrows.map((arrow) => {
    const how = isTree ? `${arrow.kind} ${arrow.confidence.toFixed(2)}` : counted(arrow.uses, "use");
    const where = element("span", { class: "dim" }, ` ${how}, ${arrow.site.path}:${arrow.site.line}`);
    return element("li", {}, buttonFor(arrow[otherEnd]), where, element("code", {}, arrow.text));
  });
  return items.length ? [element("h3", {}, title), element("ul", {}, ...items)] : [];
}

function showDetails(node) {
  const sites = new Set([...node.breaks.map((each) => each.line), ...node.uses.map((arrow) => arrow.site.line)]);
  const lines = node.source.map((text, at) => {
    const line = node.first_line + at;
    return element("div", isTree ? { "data-line": line, class: sites.has(line) ? "site" : "" } : {}, text || " ");
  });
  const place = isTree ? `${node.path}:${node.line}` : node.path;
  const about = element(
    "section",
    {},
    element("h2", {}, ...tagsOf(node), node.name),
    element("p", { class: "dim" }, [node.kind, node.detail, place].filter(Boolean).join(" · ")),
    ...node.breaks.map((each) => element("p", { class: "break" }, `Line ${each.line}: ${each.reason}`)),
    ...(isTree
      ? arrowList("Its path: it uses", pathOf(node), "used")
      : [...arrowList("Uses", node.uses.filter(isSure), "used"), ...arrowList("Used by", node.users.filter(isSure), "user")]),
  );
  const source = element("pre", { tabindex: 0 }, ...lines);
  part("details").replaceChildren(about, ...(lines.length ? [source] : []));
  source.scrollTop = (source.querySelector(".site")?.offsetTop ?? 0) - source.clientHeight / 2;
}

function choose(node) {
  state.chosen = node;
  reveal(node);
  if (!hasFoldBox(node)) unfold(node);
  showDetails(node);
  markChosen();
  draw(node);
}

function chooseNothing() {
  state.chosen = null;
  part("details").replaceChildren();
  markChosen();
  draw();
}

function applyControls() {
  state.threshold = Number(part("confidence").value);
  state.search = part("search").value.trim().toLowerCase();
  part("threshold").textContent = state.threshold.toFixed(2);
  showList();
  state.chosen && passes(state.chosen) ? draw(state.chosen) : chooseNothing();
}

function onKey(event) {
  const stops = [part("search"), ...part("list").querySelectorAll("button")];
  const at = stops.indexOf(document.activeElement);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && at >= 0) stops[at + step]?.focus();
  else if (event.key === "/" && at !== 0) stops[0].focus();
  else if (event.key === "Enter" && at === 0) stops[1]?.click();
  else if (event.key === "Escape" && state.chosen) chooseNothing();
  else return;
  event.preventDefault();
}

network.on("click", ({ nodes: [id] }) => {
  if (id === "fold") {
    unfold(foldOwner());
    draw(foldOwner());
  } else if (id !== undefined) {
    choose(picture.nodes[id]);
  }
});
part("confidence").addEventListener("input", applyControls);
part("search").addEventListener("input", applyControls);
document.addEventListener("keydown", onKey);

document.title = `${picture.title} · impact`;
part("title").textContent = picture.title;
part("title").dataset.verdict = picture.verdict ?? "";
showUnverified();
part("legend").style.display = isTree ? "" : "none";
part("notes").replaceChildren(...picture.notes.map((note) => element("p", {}, `Note: ${note}`)));
applyControls();
